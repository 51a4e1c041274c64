SHOW RANGE INDEXES YIELD name, entityType, labelsOrTypes, properties, state
WHERE entityType = 'NODE' AND size(properties) = 1
RETURN name, labelsOrTypes[0], properties[0], state
