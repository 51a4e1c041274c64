// Temporal disjointness, from the subject: nodes whose values do not plainly follow one another.
// A property has no dates, and a date that is not $iso counts as none. Both overlap everything.
// :param {keys: ['id', 'name'], iso: '[12][0-9]{3}(-[0-9]{2}){0,2}'}
CALL () {
  MATCH (n)-[r:`predicate`]->(o)
  RETURN n, [o, r.kgguard_datatype] AS value, [r.`valid_from`, r.`valid_to`] AS dates
  UNION
  MATCH (n) WHERE n.`predicate` IS NOT NULL UNWIND n.`predicate` AS value
  RETURN n, value, [] AS dates
}
WITH n, [d IN dates | CASE WHEN toStringOrNull(d) =~ $iso THEN replace(toString(d), 'Z', '') END]
  AS period
ORDER BY period[0]
WITH n, collect(period) AS periods
WHERE any(i IN range(1, size(periods) - 1) WHERE NOT coalesce(
  periods[i - 1][1] <= periods[i][0] AND NOT periods[i][0] STARTS WITH left(periods[i - 1][0], 19),
  false))
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name, periods
