"""The move features: what a move leaves behind, as its mover sees it."""
