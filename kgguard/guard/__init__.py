"""Guarding a store: each command that changes it is a run, made of transactions."""
