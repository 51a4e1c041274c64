"""`kgguard serve`: a store's HTTP API, its metrics and its review page."""
