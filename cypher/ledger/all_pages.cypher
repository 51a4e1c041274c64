MATCH (slot:KgguardSlot)
RETURN slot.subject, slot.predicate, slot.page
