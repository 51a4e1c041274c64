// Edges of any type with a date that is not $iso, an end before the start, or a start after
// $horizon. The usual "no end", 9999-12-31, passes.
// :param {keys: ['id', 'name'], horizon: '2040', iso: '[12][0-9]{3}(-[0-9]{2}){0,2}'}
MATCH (n)-[r]->() WHERE r.`valid_from` IS NOT NULL OR r.`valid_to` IS NOT NULL
WITH n, r, [d IN [r.`valid_from`, r.`valid_to`] |
  CASE WHEN d IS NOT NULL THEN coalesce(toStringOrNull(d), '?') END] AS dates
WITH n, r, dates[0] AS start, nullIf(dates[1], '9999-12-31') AS finish
WHERE NOT start =~ $iso OR NOT finish =~ $iso OR start > $horizon
  OR replace(start, 'Z', '') > replace(finish, 'Z', '')
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name,
  type(r) AS predicate, start, finish
