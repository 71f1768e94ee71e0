summary: Every node of a tree keeps all its ancestors.
parameters:
  table: {type: table, help: the table of nodes}
  parent: {type: columns, default: parent_id, help: the column that holds the parent's key}
  key: {type: columns, default: id, help: the column that identifies a node}
  where: {type: sql, optional: true, help: a condition on the old rows that the promise is about}
keeps:
  before: |
    WITH RECURSIVE line (node, ancestor) AS (
      SELECT {key}, {parent} FROM {table} {where: WHERE $}
      UNION
      SELECT line.node, {parent: up.$} FROM line JOIN {table} AS up ON {key: up.$} = line.ancestor
    )
    SELECT line.node, line.ancestor FROM line JOIN {table} AS up ON {key: up.$} = line.ancestor
  after: |
    WITH RECURSIVE line (node, ancestor) AS (
      SELECT {key}, {parent} FROM {table}
      UNION
      SELECT line.node, {parent: up.$} FROM line JOIN {table} AS up ON {key: up.$} = line.ancestor
    )
    SELECT line.node, line.ancestor FROM line JOIN {table} AS up ON {key: up.$} = line.ancestor
