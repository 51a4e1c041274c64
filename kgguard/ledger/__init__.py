"""The ledger: what a store remembers, and how one transaction revises it."""
