// Nodes that kgguard made and that nobody has added anything to.
UNWIND $ids AS id
MATCH (n) WHERE elementId(n) = id
  AND labels(n) IN [['Entity'], ['__Entity__']] AND size(keys(n)) = 1 AND NOT EXISTS { (n)--() }
DELETE n
