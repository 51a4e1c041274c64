// Sets: nodes whose members do not all have the same sources, so that a source may leave one out.
// :param {keys: ['id', 'name']}
CALL () {
  MATCH (n)-[r:`predicate`]->() RETURN n, coalesce(r.`source`, '') AS source
  UNION
  MATCH (n) WHERE n.`predicate` IS NOT NULL RETURN n, '' AS source
}
WITH n, collect(source) AS sources WHERE size(sources) > 1
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name, sources
