MATCH (n:`Label`)
RETURN count(n)
