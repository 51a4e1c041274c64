// The trigger as this database runs it now. After an install, that takes up to apoc.trigger.refresh.
CALL apoc.trigger.list() YIELD name, query, params, installed, paused
WHERE name = 'kgguard' AND installed AND NOT paused
RETURN collect([query, params.keys])
