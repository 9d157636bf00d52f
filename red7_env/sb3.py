"""For Stable-Baselines3, which this module needs. It is public."""

from red7_env.adapters.sb3 import SB3VecEnv

__all__ = ["SB3VecEnv"]
