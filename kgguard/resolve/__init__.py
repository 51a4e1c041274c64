"""From scored facts and their conflicts to decisions."""
