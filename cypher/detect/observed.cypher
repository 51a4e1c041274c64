// Under latest_wins an observation is a start. These edges were observed at a time that is not
// $iso or is after $horizon, or have dates that kgguard inferred.
// :param {keys: ['id', 'name'], horizon: '2040', iso: '[12][0-9]{3}(-[0-9]{2}){0,2}'}
MATCH (n)-[r:`predicate`]->()
WITH n, r, coalesce(toStringOrNull(r.`observed_at`), '?') AS observed
WHERE (r.`observed_at` IS NOT NULL AND (NOT observed =~ $iso OR observed > $horizon))
  OR coalesce(r.kgguard_inferred_start, r.kgguard_inferred_end) IS NOT NULL
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name, observed
