"""What a value means, and which values agree."""
