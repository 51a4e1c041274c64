MATCH (tag:KgguardTag) WHERE tag.entry IN $entries
DELETE tag
