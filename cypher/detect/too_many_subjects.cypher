// 1-to-1, from the object: nodes that share a value, in any case, with $most others or more.
// A value that is not $plain may be another spelling of any other, so its nodes are returned too,
// as are those of the values in $also.
// :param {keys: ['id', 'name'], most: 1, plain: '.*', also: []}
CALL () {
  MATCH (n)-[r:`predicate`]->(o)
  RETURN n, CASE WHEN r.kgguard_datatype IS NULL THEN
    head([key IN $keys WHERE (o[key] IS :: ANY<STRING | INTEGER>) AND o[key] <> '' | o[key]])
  END AS value
  UNION ALL
  MATCH (n) WHERE n.`predicate` IS NOT NULL UNWIND n.`predicate` AS value RETURN n, value
}
WITH n, CASE WHEN (value IS :: ANY<STRING | INTEGER | DATE>) AND toStringOrNull(value) =~ $plain
  THEN toLower(toString(value)) END AS value
WITH value, collect(DISTINCT n) AS subjects
WHERE value IS NULL OR size(subjects) > $most OR value IN $also
UNWIND subjects AS n
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name, value
