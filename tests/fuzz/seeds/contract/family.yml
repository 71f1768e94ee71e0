promise: It holds.
reachable:
  table: t
  through: [a -> u, b -> v.k]
  where: a
  after: {table: w, key: [a, b]}
