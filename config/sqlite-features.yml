# What older versions of SQLite lack, so that a failure on one is named as such.

functions:
  - {since: "3.32", names: iif}
  - since: "3.35"
    names: >-
      sign ceil ceiling floor trunc ln log log2 log10 exp pow power sqrt mod pi degrees radians
      sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh
  - {since: "3.34", names: substring}
  - {since: "3.38", names: unixepoch format}
  - {since: "3.41", names: unhex}
  - {since: "3.42", names: json_error_position}
  - {since: "3.43", names: octet_length timediff}
  - {since: "3.44", names: concat concat_ws string_agg}
  - since: "3.45"
    names: >-
      jsonb jsonb_array jsonb_extract jsonb_insert jsonb_object jsonb_patch jsonb_remove
      jsonb_replace jsonb_set jsonb_group_array jsonb_group_object
  - {since: "3.46", names: json_pretty}
  - {since: "3.48", names: if}
  - {since: "3.50", names: unistr unistr_quote}

# Tried on a statement that failed to compile: its tokens, with one space between. Newest first.
syntax:
  - since: "3.53"
    what: "`ALTER COLUMN`"
    pattern: '^ALTER TABLE .* ALTER (COLUMN )?[^ ]+ (SET|DROP) NOT NULL'
  - since: "3.53"
    what: Adding or dropping a constraint
    pattern: '^ALTER TABLE [^ ]+ (ADD (CONSTRAINT [^ ]+ )?CHECK|DROP CONSTRAINT) '
  - {since: "3.46", what: A number with underscores, pattern: '(^| )[0-9]+ ?_[0-9]'}
  - since: "3.44"
    what: "`ORDER BY` inside an aggregate"
    pattern: '(group_concat|string_agg|jsonb?_group_array|jsonb?_group_object) \(.* ORDER BY '
  - {since: "3.39", what: "`IS DISTINCT FROM`", pattern: ' IS (NOT )?DISTINCT FROM '}
  - {since: "3.39", what: A right or full join, pattern: ' (RIGHT|FULL) (OUTER )?JOIN '}
  - {since: "3.38", what: "The operator `->`", pattern: ' ->>? '}
  - {since: "3.37", what: A `STRICT` table, pattern: '^CREATE TABLE .*\) (WITHOUT ROWID , )?STRICT'}
  - {since: "3.35", what: "`DROP COLUMN`", pattern: '^ALTER TABLE ([^ ]+ \. )?[^ ]+ DROP '}
  - {since: "3.35", what: "`RETURNING`", pattern: ' RETURNING '}
  - {since: "3.35", what: "`MATERIALIZED`", pattern: ' AS (NOT )?MATERIALIZED '}
  - {since: "3.35", what: "`ON CONFLICT` with no target", pattern: ' ON CONFLICT DO UPDATE '}
  - {since: "3.33", what: "`UPDATE ... FROM`", pattern: '(^| )UPDATE .* SET .* FROM '}
  - {since: "3.33", what: The name `sqlite_schema`, pattern: ' sqlite_schema( |$)'}
  - since: "3.31"
    what: A generated column
    pattern: '^(CREATE|ALTER) TABLE .* (GENERATED ALWAYS )?AS \('
  - {since: "3.30", what: "`NULLS FIRST` or `LAST`", pattern: ' NULLS (FIRST|LAST)'}
  - {since: "3.30", what: "`FILTER` on an aggregate", pattern: '\) FILTER \( WHERE '}

# An older version raises no error on these: its date functions give NULL.
modifiers:
  - {since: "3.38", text: "'auto'", what: "The date modifier `'auto'`"}
  - {since: "3.42", text: "'subsec", what: "The date modifier `'subsec'`"}
  - {since: "3.46", text: "'ceiling'", what: "The date modifier `'ceiling'`"}
  - {since: "3.46", text: "'floor'", what: "The date modifier `'floor'`"}
