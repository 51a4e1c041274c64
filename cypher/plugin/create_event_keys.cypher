// The trigger runs as the writer, whose role may not allow a new property key.
UNWIND ['at', 'size', 'nodes', 'predicates', 'edges', 'olds'] AS key
CALL db.createProperty(key)
