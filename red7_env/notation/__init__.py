"""Cards, actions, positions and records as text and plain data."""
