// Gives a lasting identity to nodes whose keys do not.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row[0]
SET n.kgguard_id = row[1]
RETURN count(n)
