// What every transaction needs first: the labels, the number of nodes, and two ledger items.
CALL () { CALL db.labels() YIELD label RETURN collect(label) AS labels }
CALL () { MATCH (n) RETURN count(n) AS nodes }
OPTIONAL MATCH (item:KgguardItem) WHERE item.key IN $keys
RETURN labels, nodes, collect([item.key, item.data])
