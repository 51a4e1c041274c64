MATCH (event:KgguardEvent)
CALL (event) { DETACH DELETE event } IN TRANSACTIONS
