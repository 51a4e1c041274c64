UNWIND $ids AS id
MATCH (n) WHERE elementId(n) = id
RETURN collect([
  [id, [key IN $keys | n[key]], labels(n)],
  COLLECT { MATCH (n)-[r]->() RETURN DISTINCT type(r) },
  keys(n)
])
