// Runs in the transaction that decides the events, so that none is lost or decided twice.
UNWIND $ids AS id
MATCH (event) WHERE elementId(event) = id
DETACH DELETE event
