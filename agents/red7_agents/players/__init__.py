"""The agents, each beside its own compiled code."""
