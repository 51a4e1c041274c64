// Every open dispute, with the ingested facts that wait outside the graph.
MATCH (slot:KgguardSlot)
UNWIND [line IN split(slot.facts, '\n') | split(line, '\t')] AS fact
WITH slot, fact WHERE fact[2] = 'disputed'
RETURN slot.subject AS subject, slot.predicate AS predicate, fact[1] AS object, fact[8] AS reason,
  fact[9..] AS sources
ORDER BY subject, predicate, object
