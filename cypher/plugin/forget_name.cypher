MATCH (event:KgguardEvent) WHERE $name IN event.olds
SET event.olds = [old IN event.olds | CASE old WHEN $name THEN '' ELSE old END]
