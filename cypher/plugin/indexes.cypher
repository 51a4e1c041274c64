// The index of kgguard's constraint appears before the constraint holds, and counts only after.
SHOW RANGE INDEXES YIELD name, entityType, labelsOrTypes, properties, state, owningConstraint
WHERE entityType = 'NODE' AND size(properties) = 1
  AND (name <> 'kgguard_items' OR owningConstraint IS NOT NULL)
RETURN name, labelsOrTypes[0], properties[0], state
