"""The SPARQL store: any SPARQL 1.1 endpoint, with the ledger in a named graph."""
