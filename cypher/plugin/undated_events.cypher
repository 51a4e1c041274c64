// The trigger writes none of these. They are taken out too, so that the outbox can become empty.
MATCH (event:KgguardEvent) WHERE event.at IS NULL
WITH event LIMIT $most
RETURN collect([elementId(event), event.size])
