UNWIND $ids AS id
MATCH (o) WHERE elementId(o) = id
MATCH (n)-[r:`TYPE`]->(o)
WITH DISTINCT n, type(r) AS predicate
RETURN collect([[elementId(n), [key IN $keys | n[key]], labels(n)], predicate])
