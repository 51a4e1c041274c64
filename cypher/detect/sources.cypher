// Each source that an edge names, with one such edge's start and type.
// :param {}
MATCH (n)-[r]->()
UNWIND r.`source` AS source
WITH source, min(r) AS r
RETURN source, elementId(startNode(r)) AS node, type(r) AS predicate
