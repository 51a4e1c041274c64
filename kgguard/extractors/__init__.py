"""Guarded stand-ins for the writers of LLM extractors."""
