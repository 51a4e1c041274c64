// The first SET takes the edge's lock. The caller rolls back if `before` is not what it had read.
UNWIND $rows AS row
MATCH (s)-[r]->(o) WHERE elementId(r) = row.handle
SET r.kgguard_fact = r.kgguard_fact
WITH row, r, [elementId(s), type(r), elementId(o), [cell IN $cells | r[cell]]] AS before
SET r += row.changes
RETURN collect([row.handle, before])
