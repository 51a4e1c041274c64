UNWIND $names AS name
CREATE (n:Entity {`key`: name})
RETURN collect([name, elementId(n)])
