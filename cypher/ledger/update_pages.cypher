UNWIND $rows AS row
MATCH (slot) WHERE elementId(slot) = row[0]
SET slot.page = row[1], slot.facts = row[2]
