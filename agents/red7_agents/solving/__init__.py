"""Two-player basic on a small deck, as a whole game tree: its size, best responses and CFR+."""
