MATCH (n) WHERE elementId(n) = $id
DETACH DELETE n
