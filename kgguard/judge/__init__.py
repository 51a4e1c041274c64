"""The judge: a language model that is asked about disputes, and trusted as far as it has earned."""
