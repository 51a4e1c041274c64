// Locked and checked as in mark_edges. A null removes its property.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.id
SET n.kgguard_disputed = n.kgguard_disputed
WITH row, n, [key IN keys(row.changes) | [key, n[key]]] AS before
SET n += row.changes
RETURN collect([row.id, before])
