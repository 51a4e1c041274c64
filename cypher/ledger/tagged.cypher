MATCH (tag:KgguardTag) WHERE tag.tag IN $tags
RETURN collect([tag.subject, tag.predicate])
