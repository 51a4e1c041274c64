// $rows: a subject and its predicates, or null for all of them.
UNWIND $rows AS row
MATCH (slot:KgguardSlot {subject: row[0]})
WHERE row[1] IS NULL OR slot.predicate IN row[1]
RETURN collect([slot.subject, slot.predicate, slot.page, elementId(slot)])
