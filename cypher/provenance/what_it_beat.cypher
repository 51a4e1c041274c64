// The facts that one fact outweighed, trimmed or closed. A rival shares its subject or predicate.
// :param {subject: 'ada', predicate: 'BORN_IN', object: 'london'}
MATCH (own:KgguardSlot {subject: $subject, predicate: $predicate})
WITH [line IN split(own.facts, '\n')
  WHERE split(line, '\t')[1] = $object | split(line, '\t')[0]] AS winners
MATCH (slot:KgguardSlot) WHERE slot.subject = $subject OR slot.predicate = $predicate
UNWIND [line IN split(slot.facts, '\n') | split(line, '\t')] AS fact
WITH slot, fact WHERE fact[7] IN winners AND fact[2] IN ['rejected', 'superseded']
RETURN slot.subject AS subject, slot.predicate AS predicate, fact[1] AS object, fact[2] AS status,
  fact[8] AS reason, fact[9..] AS sources
ORDER BY subject, predicate, object
