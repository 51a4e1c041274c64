// $rows: an element id, more labels, properties, and whether those replace the node's own.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row[0]
SET n:$(row[1])
FOREACH (key IN [key IN keys(row[2]) WHERE row[3] OR n[key] IS NULL] | SET n[key] = row[2][key])
RETURN count(n)
