// $rows: the labels and the properties.
UNWIND range(0, size($rows) - 1) AS place
WITH place, $rows[place] AS row
CREATE (n:$(row[0]))
SET n = row[1]
RETURN collect([place, [elementId(n), [key IN $keys | n[key]], row[0]]])
