MATCH (item:KgguardItem) WHERE item.key STARTS WITH $prefix
RETURN collect([item.key, item.data])
