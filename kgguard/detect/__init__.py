"""Finding conflicts: a quick screen over columns, then the exact call on what it leaves."""
