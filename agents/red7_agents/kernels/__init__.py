"""The agents' compiled code, in one folder so that one hash covers its cache."""

from pathlib import Path

from red7_env.engine.compiler import ENGINE_FOLDER, Compiler

jit = Compiler("the agents", ENGINE_FOLDER, Path(__file__).parent)
