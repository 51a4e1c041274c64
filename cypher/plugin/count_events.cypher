MATCH (event:KgguardEvent)
RETURN count(event)
