"""Agents that search from a seat's view."""
