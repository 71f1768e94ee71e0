# https://code.djangoproject.com/ticket/29182
- name: django-29182-rename-first
  foreign_keys: "off"
  schema: |
    CREATE TABLE auth_user (id INTEGER PRIMARY KEY AUTOINCREMENT, username VARCHAR(30) NOT NULL UNIQUE);
    CREATE TABLE admin_log (id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES auth_user (id) DEFERRABLE INITIALLY DEFERRED);
  migration: |
    ALTER TABLE auth_user RENAME TO auth_user__old;
    CREATE TABLE auth_user (id INTEGER PRIMARY KEY AUTOINCREMENT, username VARCHAR(150) NOT NULL UNIQUE);
    INSERT INTO auth_user (id, username) SELECT id, username FROM auth_user__old;
    DROP TABLE auth_user__old;
  finds: {"references-broken:admin_log.user_id": 0}
  line: 1
  fix: {"ALTER TABLE": "PRAGMA legacy_alter_table = ON; ALTER TABLE"}
- name: index-stays-on-the-old-table
  schema: |
    CREATE TABLE hits (id INTEGER PRIMARY KEY, url TEXT);
    CREATE INDEX hits_url ON hits (url);
  migration: |
    ALTER TABLE hits RENAME TO old;
    CREATE TABLE hits (id INTEGER PRIMARY KEY, url TEXT DEFAULT '');
    CREATE INDEX IF NOT EXISTS hits_url ON hits (url);
    INSERT INTO hits SELECT * FROM old;
    DROP TABLE old;
  finds: {"schema-lost:hits_url": 0}
  line: 5
  fix: {"IF NOT EXISTS hits_url": hits_by_url}
- name: view-loses-its-trigger
  schema: |
    CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT);
    CREATE VIEW v AS SELECT id FROM t;
    CREATE TRIGGER v_delete INSTEAD OF DELETE ON v BEGIN DELETE FROM t WHERE id = old.id; END;
  migration: DROP VIEW v; CREATE VIEW v AS SELECT id, a FROM t;
  finds: {"schema-lost:v_delete": 0}
- name: trigger-writes-to-a-dropped-table
  schema: |
    CREATE TABLE t (id INTEGER PRIMARY KEY);
    CREATE TABLE log (id INTEGER);
    CREATE TRIGGER t_log AFTER INSERT ON t BEGIN INSERT INTO log VALUES (new.id); END;
  migration: CREATE TABLE journal AS SELECT * FROM log; DROP TABLE log;
  finds: {"unusable:t_log": 0}
  fix: {"DROP TABLE": "DROP TRIGGER t_log; DROP TABLE"}
- name: trigger-inserts-by-position
  schema: |
    CREATE TABLE t (id INTEGER PRIMARY KEY);
    CREATE TABLE log (id INTEGER);
    CREATE TRIGGER t_log AFTER DELETE ON t BEGIN INSERT INTO log VALUES (old.id); END;
  migration: ALTER TABLE log ADD COLUMN at TEXT;
  finds: {"unusable:t_log": 0}
- name: trigger-omits-a-new-required-column
  schema: |
    CREATE TABLE t (id INTEGER PRIMARY KEY);
    CREATE TABLE log (id INTEGER);
    CREATE TRIGGER t_log AFTER DELETE ON t BEGIN INSERT INTO log (id) VALUES (old.id); END;
  migration: |
    CREATE TABLE saved AS SELECT * FROM log; DROP TABLE log;
    CREATE TABLE log (id INTEGER, who TEXT NOT NULL);
    INSERT INTO log SELECT id, 'system' FROM saved; DROP TABLE saved;
  finds: {"unusable:t_log": 0}
  fix: {"TEXT NOT NULL": "TEXT NOT NULL DEFAULT 'system'"}
- name: parent-key-loses-its-index
  schema: |
    CREATE TABLE skus (id INTEGER PRIMARY KEY, code TEXT NOT NULL);
    CREATE UNIQUE INDEX skus_code ON skus (code);
    CREATE TABLE lines (id INTEGER PRIMARY KEY, code TEXT REFERENCES skus (code));
  migration: DROP INDEX skus_code; CREATE INDEX skus_code ON skus (code);
  finds: {"unusable:lines": 0}
  fix: {CREATE INDEX: CREATE UNIQUE INDEX}
- name: rebuild-renumbers-the-rowids-of-an-index
  schema: |
    CREATE TABLE docs (slug TEXT NOT NULL PRIMARY KEY, body TEXT NOT NULL);
    CREATE VIRTUAL TABLE search USING fts5(body, content='docs');
    CREATE TRIGGER docs_add AFTER INSERT ON docs BEGIN INSERT INTO search (rowid, body) VALUES (new.rowid, new.body); END;
  migration: |
    CREATE TABLE d (slug TEXT NOT NULL PRIMARY KEY, body TEXT);
    INSERT INTO d (slug, body) SELECT slug, body FROM docs;
    DROP TABLE docs; ALTER TABLE d RENAME TO docs;
    CREATE TRIGGER docs_add AFTER INSERT ON docs BEGIN INSERT INTO search (rowid, body) VALUES (new.rowid, new.body); END;
  finds: {"unusable:search": 1}
  fix: {"(slug, body) SELECT": "(rowid, slug, body) SELECT rowid,"}
- name: standalone-index-starts-empty
  schema: CREATE TABLE docs (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
  migration: |
    CREATE VIRTUAL TABLE search USING fts5(doc UNINDEXED, body);
    CREATE TRIGGER docs_add AFTER INSERT ON docs BEGIN INSERT INTO search (doc, body) VALUES (new.id, new.body); END;
  finds: {"unusable:search": 1}
  fix: {"CREATE TRIGGER": "INSERT INTO search SELECT id, body FROM docs; CREATE TRIGGER"}
- name: unchecked-rows-break-integrity
  schema: CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER NOT NULL);
  migration: |
    PRAGMA ignore_check_constraints = ON;
    CREATE TABLE u (id INTEGER PRIMARY KEY, n INTEGER NOT NULL CHECK (n > 0));
    INSERT INTO u (id, n) SELECT id, n FROM t; DROP TABLE t; ALTER TABLE u RENAME TO t;
    PRAGMA ignore_check_constraints = OFF;
  finds: {"unusable:t": 1}
- name: content-table-renamed-under-its-index
  schema: |
    CREATE TABLE docs (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE VIRTUAL TABLE search USING fts5(body, content='docs', content_rowid='id');
    CREATE TRIGGER docs_add AFTER INSERT ON docs BEGIN INSERT INTO search (rowid, body) VALUES (new.id, new.body); END;
  migration: ALTER TABLE docs RENAME COLUMN body TO text;
  finds: {"unusable:search": 0}
- name: update-behind-the-back-of-an-index
  schema: |
    CREATE TABLE docs (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE VIRTUAL TABLE search USING fts5(body, content='docs', content_rowid='id');
    CREATE TRIGGER docs_add AFTER INSERT ON docs BEGIN INSERT INTO search (rowid, body) VALUES (new.id, new.body); END;
  migration: UPDATE docs SET body = replace(body, 'colour', 'color');
  finds: {"unusable:search": 1}
  fix: {"'color');": "'color'); INSERT INTO search (search) VALUES ('rebuild');"}
- name: spatial-and-text-tables-hold-data
  schema: |
    CREATE VIRTUAL TABLE boxes USING rtree(id, x0, x1);
    CREATE VIRTUAL TABLE memos USING fts5(title, body);
  migration: |
    CREATE VIRTUAL TABLE b USING rtree(id, x0, x1, y0, y1);
    INSERT INTO b SELECT id, x0, x1, 0, 0 FROM boxes WHERE x1 < 22; DROP TABLE boxes; ALTER TABLE b RENAME TO boxes;
    CREATE VIRTUAL TABLE m USING fts5(title, body, tokenize = porter);
    INSERT INTO m (title) SELECT title FROM memos; DROP TABLE memos; ALTER TABLE m RENAME TO memos;
  finds: {"rows-lost:boxes": 1, "values-changed:memos.body": 1}
  fix: {" WHERE x1 < 22": "", "(title) SELECT title": "SELECT *"}
- name: index-that-the-application-maintains
  schema: |
    CREATE TABLE docs (id INTEGER PRIMARY KEY, body TEXT NOT NULL, draft BOOLEAN NOT NULL);
    CREATE VIRTUAL TABLE search USING fts5(body, content='docs', content_rowid='id');
  migration: DELETE FROM docs WHERE draft;
  finds: {"unusable:search": 1}
  fix: {"draft;": "draft; INSERT INTO search (search) VALUES ('rebuild');"}
