// The edges and node properties that are flagged as disputed. It does not read the ledger.
CALL () {
  MATCH (s)-[r {kgguard_status: 'disputed'}]->(o)
  RETURN s, type(r) AS predicate, coalesce(o.kgguard_id, o.id, o.uri, o.name) AS object,
    'edge' AS form
  UNION
  MATCH (s) WHERE s.kgguard_disputed IS NOT NULL
  UNWIND s.kgguard_disputed AS predicate
  UNWIND s[predicate] AS object
  RETURN s, predicate, object, 'property' AS form
}
RETURN coalesce(s.kgguard_id, s.id, s.uri, s.name) AS subject, predicate, object, form
ORDER BY subject, predicate, object
