// One of these runs for each label and key that the graph uses, joined by UNION ALL.
MATCH (n:`Label`) WHERE n.`key` IN $values
RETURN collect([elementId(n), [key IN $keys | n[key]], labels(n)]) AS nodes
