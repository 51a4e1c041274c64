MATCH (n) WHERE none(label IN labels(n) WHERE label STARTS WITH 'Kgguard')
RETURN elementId(n)
