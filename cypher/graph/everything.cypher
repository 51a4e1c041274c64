// Each of the user's nodes, with its edges and the $properties that are claims.
MATCH (n) WHERE none(label IN labels(n) WHERE label STARTS WITH 'Kgguard')
RETURN
  [elementId(n), [key IN $keys | n[key]], labels(n)],
  [(n)-[r]->(o) | [type(r), elementId(r), [cell IN $cells | r[cell]], elementId(o)]],
  [key IN $properties WHERE n[key] IS NOT NULL | [key, n[key]]],
  n.kgguard_disputed
