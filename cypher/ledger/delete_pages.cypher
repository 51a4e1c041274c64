UNWIND $slots AS each
MATCH (slot:KgguardSlot {subject: each[0]}) WHERE slot.predicate = each[1]
DELETE slot
