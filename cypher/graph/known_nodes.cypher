// Of nodes that share a name, those that kgguard has decided something about.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row[0]
  AND (EXISTS { (n)-[r]-() WHERE r.kgguard_fact IS NOT NULL }
    OR EXISTS { MATCH (slot:KgguardSlot {subject: row[1]}) WHERE slot.page CONTAINS row[0] + '/' })
RETURN collect(row[0])
