// The facts that a source supports, and how each fared.
// :param {source: 'blog'}
MATCH (slot:KgguardSlot)
UNWIND [line IN split(slot.facts, '\n') | split(line, '\t')] AS fact
WITH slot, fact WHERE $source IN fact[9..]
RETURN slot.subject AS subject, slot.predicate AS predicate, fact[1] AS object, fact[2] AS status
ORDER BY subject, predicate, object
