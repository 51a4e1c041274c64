"""Tests that run on every store, and the other writers that they need."""
