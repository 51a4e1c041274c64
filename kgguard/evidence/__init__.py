"""The signals for and against a fact, one a file, each in log-odds."""
