CALL dbms.components() YIELD name AS component, versions WHERE component = 'Neo4j Kernel'
CALL db.info() YIELD name
RETURN versions[0], name
