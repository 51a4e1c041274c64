"""Tuned judges on the three kinds of question."""
