"""The judge beside CRDL, on labelled claims."""
