// Which labels go with which of the $keys, and how often.
MATCH (n:`Label`)
WITH labels(n) AS labels, [key IN $keys WHERE n[key] IS NOT NULL] AS keys, count(*) AS nodes
RETURN collect([labels, keys, nodes])
