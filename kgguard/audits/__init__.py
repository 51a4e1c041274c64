"""Audits of whole graphs: running one, its tables, its folder, and what can be asked of it."""
