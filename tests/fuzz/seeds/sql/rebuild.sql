PRAGMA main.foreign_keys = 'off'; -- sqlwitness: accept rows-lost:t, data-dropped:"t.a b" Unused
CREATE TABLE IF NOT EXISTS "new""t" ([a] INT CHECK (a BETWEEN 1 AND 2e+3), `b` DEFAULT x'00');
INSERT OR IGNORE INTO main.t (a, b) SELECT DISTINCT a AS x, CASE b WHEN 1 THEN 'it''s' END y FROM u
  UNION ALL VALUES (1, .5) ON CONFLICT (a) DO UPDATE SET b = excluded.b WHERE a;
DROP TABLE IF EXISTS t; /* sqlwitness: accept unchecked Known */
ALTER TABLE u RENAME TO t