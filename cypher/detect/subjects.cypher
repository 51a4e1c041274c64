// Every node that has the predicate, as an edge or a property.
// :param {keys: ['id', 'name']}
CALL () {
  MATCH (n)-[:`predicate`]->() RETURN n
  UNION
  MATCH (n) WHERE n.`predicate` IS NOT NULL RETURN n
}
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name
