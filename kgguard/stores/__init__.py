"""Stores: a graph and its ledger behind one protocol. A store has no resolution logic."""
