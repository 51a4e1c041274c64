UNWIND $names AS name
CREATE (n:`Label` {`key`: name})
RETURN collect([name, elementId(n)])
