// Precedence: nodes where not every time of one predicate is plainly before all of the other.
// The times are an edge's $cells, and any value but a $word. One that is not $iso may be any time.
// :param {keys: ['id', 'name'], cells: ['valid_from', 'valid_to'], word: '[^0-9]*',
//   iso: '[12][0-9]{3}(-[0-9]{2}){0,2}'}
CALL () {
  MATCH (n)-[r:`predicate`|`other`]->(o)
  RETURN n, r:`predicate` AS first, [cell IN $cells | r[cell]] AS dates,
    CASE WHEN r.kgguard_datatype IS NULL THEN
      head([key IN $keys WHERE (o[key] IS :: ANY<STRING | INTEGER>) AND o[key] <> '' | o[key]])
    END AS value
  UNION ALL
  MATCH (n) WHERE n.`predicate` IS NOT NULL UNWIND n.`predicate` AS value
  RETURN n, true AS first, [] AS dates, value
  UNION ALL
  MATCH (n) WHERE n.`other` IS NOT NULL UNWIND n.`other` AS value
  RETURN n, false AS first, [] AS dates, value
}
UNWIND [d IN dates WHERE d IS NOT NULL]
  + CASE WHEN toStringOrNull(value) =~ $word THEN [] ELSE [value] END AS time
WITH n, first, CASE WHEN toStringOrNull(time) =~ $iso THEN left(toString(time), 19) END AS time
WITH n, max(CASE WHEN first THEN coalesce(time, 'any time') END) AS latest,
  min(CASE WHEN NOT first THEN coalesce(time, '(any time)') END) AS earliest
WHERE latest >= earliest
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name,
  latest, earliest
