// Values that are not $plain for their type, or not strictly between $least and $most. Each limit
// is null, a number, or an ISO date.
// :param {keys: ['id', 'name'], plain: '-?[0-9]+([.][0-9]+)?', least: 0.3, most: null}
CALL () {
  MATCH (n)-[r:`predicate`]->(o)
  RETURN n, CASE WHEN r.kgguard_datatype IS NULL THEN
    head([key IN $keys WHERE (o[key] IS :: ANY<STRING | INTEGER>) AND o[key] <> '' | o[key]])
  END AS value
  UNION ALL
  MATCH (n) WHERE n.`predicate` IS NOT NULL UNWIND n.`predicate` AS value RETURN n, value
}
WITH n, toStringOrNull(value) AS value
WITH n, value, CASE WHEN coalesce($least, $most) IS :: STRING THEN replace(value, 'Z', '')
  ELSE toFloatOrNull(value) END AS place
WHERE value IS NULL OR NOT value =~ $plain OR place <= $least OR place >= $most
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name, value
