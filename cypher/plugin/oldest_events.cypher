MATCH (event:KgguardEvent) WHERE event.at IS NOT NULL
WITH event ORDER BY event.at LIMIT $most
RETURN collect([elementId(event), event.size])
