"""Features that look one reply and one answer ahead."""
