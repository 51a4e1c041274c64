MATCH (kept:KgguardKept) WHERE kept.kgguard_kept IN $names
DELETE kept
