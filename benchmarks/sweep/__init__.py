"""Every command, through each interface and on each store, on graphs of awkward shapes."""
