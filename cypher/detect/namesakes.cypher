// Edges of the $predicates that end at a node which shares its name with another. Such nodes are
// different entities, so the name cannot be read as a date or a number.
// :param {keys: ['id', 'name'], predicates: ['born']}
MATCH (o)
WITH o, head([key IN $keys WHERE (o[key] IS :: ANY<STRING | INTEGER>)
  AND 0 < size(toStringOrNull(o[key])) <= 1000 | toString(o[key])]) AS value
WHERE value IS NOT NULL
WITH value, collect(o) AS namesakes WHERE size(namesakes) > 1
UNWIND namesakes AS o
MATCH (n)-[r]->(o) WHERE type(r) IN $predicates
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name,
  type(r) AS predicate, value
