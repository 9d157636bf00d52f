"""All seats, turn by turn."""
