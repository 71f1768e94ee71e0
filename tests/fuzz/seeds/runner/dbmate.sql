-- migrate:up
CREATE TABLE t (a) STRICT;
-- migrate:down transaction:false
DROP TABLE t;
