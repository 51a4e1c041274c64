"""Find the contradictions in a knowledge graph, resolve them, and explain each decision."""
