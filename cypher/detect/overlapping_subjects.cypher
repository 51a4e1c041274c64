// Temporal disjointness, from the object: nodes that share a value and do not plainly take turns.
// $plain is as in too_many_subjects, and $iso as in overlapping_values.
// :param {keys: ['id', 'name'], plain: '.*', iso: '[12][0-9]{3}(-[0-9]{2}){0,2}'}
CALL () {
  MATCH (n)-[r:`predicate`]->(o)
  RETURN n, CASE WHEN r.kgguard_datatype IS NULL THEN
    head([key IN $keys WHERE (o[key] IS :: ANY<STRING | INTEGER>) AND o[key] <> '' | o[key]])
  END AS value, [r.`valid_from`, r.`valid_to`] AS dates
  UNION
  MATCH (n) WHERE n.`predicate` IS NOT NULL UNWIND n.`predicate` AS value
  RETURN n, value, [] AS dates
}
WITH n,
  CASE WHEN (value IS :: ANY<STRING | INTEGER | DATE>) AND toStringOrNull(value) =~ $plain
    THEN toLower(toString(value)) END AS value,
  [d IN dates | CASE WHEN toStringOrNull(d) =~ $iso THEN replace(toString(d), 'Z', '') END]
    AS period
ORDER BY period[0]
WITH value, collect(DISTINCT n) AS subjects, collect(period) AS periods
WHERE value IS NULL OR any(i IN range(1, size(periods) - 1) WHERE NOT coalesce(
  periods[i - 1][1] <= periods[i][0] AND NOT periods[i][0] STARTS WITH left(periods[i - 1][0], 19),
  false))
UNWIND subjects AS n
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name, value
