MATCH (item:KgguardItem {key: $key})
RETURN collect(item.data)
