"""The decorator for the agents' compiled code, which may call the engine's."""

from pathlib import Path

from red7_env.engine import ENGINE_FOLDER, Compiler

jit = Compiler("the agents", ENGINE_FOLDER, Path(__file__).parent)
