// Every fact of a subject, found by its key or its name. Nodes that share one each have their own.
// :param {key: 'ada'}
CALL () {
  RETURN toString($key) AS subject
  UNION
  MATCH (n) WHERE $key IN [n.id, n.uri, n.name]
  RETURN toString(coalesce(n.kgguard_id, n.id, n.uri, n.name)) AS subject
}
MATCH (slot:KgguardSlot {subject: subject})
UNWIND [line IN split(slot.facts, '\n') | split(line, '\t')] AS fact
RETURN subject, slot.predicate AS predicate, fact[1] AS object, fact[2] AS status,
  toFloat(fact[3]) AS confidence, fact[4] AS valid_from, fact[5] AS valid_to,
  toInteger(fact[6]) AS run, fact[9..] AS sources
ORDER BY subject, predicate, object
