"""What a network is told about a move: compiled, and from the mover's view alone."""
