// Runs inside each writer's transaction, where an error would abort it. So it only notes what was
// touched, and reads no property of anything, since that may have been deleted.
// `old` is the former value of one of the $keys, by which a deleted node is found in the ledger.
WITH $metaData['app'] AS app WHERE app IS NULL OR app <> 'kgguard'
CALL () {
  UNWIND $createdRelationships + $deletedRelationships AS r
  RETURN elementId(startNode(r)) AS node, type(r) AS predicate, elementId(r) AS edge, '' AS old
  UNION
  UNWIND [$assignedRelationshipProperties, $removedRelationshipProperties] AS changes
  UNWIND keys(changes) AS key
  UNWIND changes[key] AS change
  WITH DISTINCT change.relationship AS r
  RETURN elementId(startNode(r)) AS node, type(r) AS predicate, elementId(r) AS edge, '' AS old
  UNION
  UNWIND [$assignedNodeProperties, $removedNodeProperties] AS changes
  UNWIND keys(changes) AS key
  UNWIND changes[key] AS change
  RETURN elementId(change.node) AS node, key AS predicate, '' AS edge,
    CASE WHEN key IN $keys THEN coalesce(toStringOrNull(change.old), '') ELSE '' END AS old
}
WITH collect(node) AS nodes, collect(predicate) AS predicates, collect(edge) AS edges,
  collect(old) AS olds
WITH *, datetime.realtime() AS now WHERE size(nodes) > 0
UNWIND range(0, size(nodes) - 1, 2000) AS first
CREATE (:KgguardEvent {
  at: now.epochSeconds * 1000000 + now.microsecond,
  size: size(nodes[first..first + 2000]),
  nodes: nodes[first..first + 2000],
  predicates: predicates[first..first + 2000],
  edges: edges[first..first + 2000],
  olds: olds[first..first + 2000]
})
