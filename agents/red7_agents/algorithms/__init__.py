"""Ways to learn: one file for each."""
