UNWIND $ids AS id
MATCH (event) WHERE elementId(event) = id
RETURN collect(properties(event))
