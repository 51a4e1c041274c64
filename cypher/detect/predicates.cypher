// How many claims each edge type and each of the $properties makes, and a node that has it.
// An edge makes one claim for each of its sources.
// :param {properties: ['born']}
MATCH (n)-[r]->()
WITH n, r, CASE WHEN r.`source` IS :: LIST<ANY> NOT NULL THEN r.`source` ELSE [] END AS listed
WITH n, r,
  size([i IN range(0, size(listed) - 1) WHERE listed[i] <> '' AND NOT listed[i] IN listed[..i]])
    AS sources
WITH type(r) AS predicate, sum(CASE sources WHEN 0 THEN 1 ELSE sources END) AS claims, min(n) AS n
RETURN predicate, 'edge' AS form, claims, elementId(n) AS example
UNION ALL
MATCH (n) WHERE none(label IN labels(n) WHERE label STARTS WITH 'Kgguard')
UNWIND $properties AS predicate
UNWIND n[predicate] AS value
WITH predicate, count(value) AS claims, min(n) AS n
RETURN predicate, 'property' AS form, claims, elementId(n) AS example
