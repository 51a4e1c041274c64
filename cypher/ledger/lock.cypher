// Makes kgguard's writers take turns. The lock lasts until the transaction ends.
MERGE (lock:KgguardItem {key: 'lock'})
SET lock.held = true
REMOVE lock.held
