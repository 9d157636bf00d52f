"""The game as a tree with chance nodes."""
