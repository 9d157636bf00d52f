"""The shipped network. MODEL_CARD.md, beside this file, says how it was made."""

from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights.safetensors")
