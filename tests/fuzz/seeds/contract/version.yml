promise: It holds.
version:
  read: SELECT a FROM t WHERE id = :id
