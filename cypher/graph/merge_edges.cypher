// $rows: the element ids of the two ends, and the properties.
UNWIND range(0, size($rows) - 1) AS place
WITH place, $rows[place] AS row
MATCH (s) WHERE elementId(s) = row[0]
MATCH (o) WHERE elementId(o) = row[1]
MERGE (s)-[r:`TYPE`]->(o)
SET r += row[2]
RETURN count(DISTINCT place)
