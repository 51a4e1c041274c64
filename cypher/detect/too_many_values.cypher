// 1-to-1, from the subject: nodes with more than $most different values, as edges or a property.
// :param {keys: ['id', 'name'], most: 1}
CALL () {
  MATCH (n)-[r:`predicate`]->(o) RETURN n, [o, r.kgguard_datatype] AS value
  UNION ALL
  MATCH (n) WHERE n.`predicate` IS NOT NULL UNWIND n.`predicate` AS value RETURN n, value
}
WITH n, count(DISTINCT value) AS values WHERE values > $most
RETURN elementId(n) AS node, head([key IN $keys WHERE n[key] IS NOT NULL | n[key]]) AS name, values
