// Like create_edges, from a kept copy: row[3] is what changes, and row[4] the copy's name.
UNWIND range(0, size($rows) - 1) AS place
WITH place, $rows[place] AS row
MATCH (kept:KgguardKept {kgguard_kept: row[4]})
MATCH (s) WHERE elementId(s) = row[0]
MATCH (o) WHERE elementId(o) = row[1]
CREATE (s)-[r:$(row[2])]->(o)
SET r = properties(kept), r += row[3], r.kgguard_kept = null
DELETE kept
RETURN collect([place, elementId(r)])
