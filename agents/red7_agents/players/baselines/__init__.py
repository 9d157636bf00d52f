"""`random` and `greedy`."""
