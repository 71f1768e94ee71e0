promise: It holds.
operation:
  before:
    - reject: SELECT 1 AS x WHERE :id
    - BEGIN; UPDATE t SET a = :a; COMMIT
  after: SELECT :id, :a
  parameters: {id: t.id, a: [1, x]}
  stored: {before: SELECT 1, after: SELECT 2}
  expect: ":outcome = 'ok'"
  ignore:
    - {field: x, scope: result, by: ada, why: It varies., still: an integer}
