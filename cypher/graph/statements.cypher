// $rows: a node's element id, the edge types to read, and the properties to read.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row[0]
RETURN collect([
  row[0],
  [(n)-[r]->(o) WHERE type(r) IN row[1] | [
    type(r), elementId(r), [cell IN $cells | r[cell]],
    elementId(o), [key IN $keys | o[key]], labels(o)
  ]],
  [key IN row[2] WHERE n[key] IS NOT NULL | [key, n[key]]],
  n.kgguard_disputed
])
