// Runs on the system database. $statement is trigger.cypher.
CALL apoc.trigger.install($database, 'kgguard', $statement, {phase: 'before'}, {params: {keys: $keys}})
