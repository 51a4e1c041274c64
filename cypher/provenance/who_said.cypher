// Who said the fact that an edge shows: one row for each source. "" is the anonymous source.
// :param {subject: 'ada', predicate: 'BORN_IN', object: 'london'}
MATCH (s)-[r]->(o)
WHERE $subject IN [s.id, s.uri, s.name] AND type(r) = $predicate AND $object IN [o.id, o.uri, o.name]
MATCH (slot:KgguardSlot {subject: toString(coalesce(s.kgguard_id, s.id, s.uri, s.name))})
UNWIND [line IN split(slot.facts, '\n') | split(line, '\t')] AS fact
WITH r, fact WHERE fact[0] = r.kgguard_fact
UNWIND fact[9..] AS source
RETURN DISTINCT source, fact[2] AS status, toFloat(fact[3]) AS confidence
ORDER BY source
