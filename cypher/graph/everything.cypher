// Each of the user's nodes, with its edges and the $properties that are claims.
// $predicate is the property of an edge that stands in for its type, or null.
MATCH (n) WHERE none(label IN labels(n) WHERE label STARTS WITH 'Kgguard')
RETURN
  [elementId(n), [key IN $keys | n[key]], labels(n)],
  [(n)-[r]->(o) WHERE NOT type(r) IN $ignored | [
    coalesce(toStringOrNull(r[$predicate]), type(r)),
    elementId(r), [cell IN $cells | r[cell]], elementId(o)
  ]],
  [key IN $properties WHERE n[key] IS NOT NULL | [key, n[key]]],
  n.kgguard_disputed
