"""The shipped networks. MODEL_CARD.md, beside this file, says how they were made."""

from pathlib import Path

DUEL = Path(__file__).with_name("duel.safetensors")
"""Plays two-player basic, where the opposition is strongest."""
GENERAL = Path(__file__).with_name("general.safetensors")
"""Plays every other setting."""
