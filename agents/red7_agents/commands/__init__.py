"""Each command's flags and printing."""
