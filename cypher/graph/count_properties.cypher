MATCH (n) WHERE n[$key] IS NOT NULL AND none(l IN labels(n) WHERE l STARTS WITH 'Kgguard')
RETURN count(n)
