-- format: 1
-- kind: rows-lost
-- subject: t
-- migration: m/2.sql
-- deploy:
--   - m/2.sql
--   - m/3.sql

INSERT INTO t VALUES (1);
