// Why a subject's facts were rejected, and who had said them.
// :param {subject: 'ada'}
MATCH (slot:KgguardSlot {subject: $subject})
UNWIND [line IN split(slot.facts, '\n') | split(line, '\t')] AS fact
WITH slot, fact WHERE fact[2] = 'rejected'
RETURN slot.predicate AS predicate, fact[1] AS object, fact[8] AS reason, fact[9..] AS sources
ORDER BY predicate, object
