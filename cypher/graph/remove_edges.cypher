// Moves edges into the ledger, locked and checked as in mark_edges. An equal copy is used again.
UNWIND $rows AS row
MATCH (s)-[r]->(o) WHERE elementId(r) = row.handle
SET r.kgguard_fact = r.kgguard_fact
WITH row, r, [elementId(s), type(r), elementId(o), [cell IN $cells | r[cell]]] AS before
OPTIONAL MATCH (copy:KgguardKept)
WHERE copy.kgguard_kept IN row.copies
  AND properties(copy) = r {.*, kgguard_kept: copy.kgguard_kept}
WITH row, r, before, min(copy.kgguard_kept) AS copy
FOREACH (once IN CASE WHEN copy IS NULL THEN [1] ELSE [] END |
  CREATE (kept:KgguardKept) SET kept = properties(r), kept.kgguard_kept = row.name)
DELETE r
RETURN collect([row.handle, before, coalesce(copy, row.name)])
