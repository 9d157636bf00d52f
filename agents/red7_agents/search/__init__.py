"""Determinization, rollouts and racing: the one search, on any network."""
