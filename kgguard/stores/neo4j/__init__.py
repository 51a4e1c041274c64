"""The Neo4j store. Its queries are in `kgguard.cypher`."""
