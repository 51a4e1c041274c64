// Runs on the system database.
CALL apoc.trigger.drop($database, 'kgguard')
