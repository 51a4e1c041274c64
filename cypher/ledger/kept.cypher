// The statements that left the graph, with all their properties.
MATCH (kept:KgguardKept) WHERE kept.kgguard_kept IN $names
RETURN collect(properties(kept))
