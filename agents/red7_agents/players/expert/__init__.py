"""The network, improved by search."""
