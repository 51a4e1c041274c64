// Mutual exclusion: nodes with both predicates, unless each period of one is plainly apart from
// each of the other. $iso is as in overlapping_values. Over 10,000 pairs are not compared.
// :param {keys: ['id', 'name'], iso: '[12][0-9]{3}(-[0-9]{2}){0,2}'}
CALL () {
  MATCH (n)-[r:`predicate`|`other`]->()
  RETURN n, r:`predicate` AS first, [r.`valid_from`, r.`valid_to`] AS dates
  UNION
  MATCH (n) WHERE n.`predicate` IS NOT NULL RETURN n, true AS first, [] AS dates
  UNION
  MATCH (n) WHERE n.`other` IS NOT NULL RETURN n, false AS first, [] AS dates
}
WITH n, first,
  [d IN dates | CASE WHEN toStringOrNull(d) =~ $iso THEN replace(toString(d), 'Z', '') END]
    AS period
WITH n, collect(CASE WHEN first THEN period END) AS periods,
  collect(CASE WHEN NOT first THEN period END) AS others
WHERE CASE WHEN size(periods) * size(others) > 10000 THEN true ELSE
  any(a IN periods WHERE any(b IN others WHERE NOT coalesce(
    (a[0] < b[0] AND a[1] <= b[0] AND NOT b[0] STARTS WITH left(a[0], 19))
      OR (b[0] < a[0] AND b[1] <= a[0] AND NOT a[0] STARTS WITH left(b[0], 19)),
    false)))
END
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name,
  periods, others
