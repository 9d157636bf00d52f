"""Optional wrappers for the Gymnasium environment. This module is public."""

from red7_env.adapters.gymnasium.card_by_card import CardByCard

__all__ = ["CardByCard"]
