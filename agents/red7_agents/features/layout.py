"""A row of features as a record, so that compiled code writes each one by its name."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from red7_agents.compiled import jit
from red7_env.engine import COLOURS, MAX_PLAYERS, ByRule, Ints
from red7_env.notation.cards import COLOUR_NAMES

# Compiled code reads a record's fields as attributes, which no static type describes.
Row = Any

RIVALS = [f"rival{place}" for place in range(1, MAX_PLAYERS)]
RULES_AND_PRESENT = (*COLOUR_NAMES, "in_force")
# Among the blocks for each rule, that of the rule in force comes last.
IN_FORCE = RULES_AND_PRESENT.index("in_force")


# A loop over the rules reads an array several times as fast as a tuple.
BY_RULE = np.dtype((np.int64, (COLOURS,)))


@jit
def keep(values: ByRule, out: Ints) -> None:
    for rule in range(COLOURS):
        out[rule] = values[rule]


class Block(NamedTuple):
    names: tuple[str, ...]
    dtype: np.dtype[Any]


def named(prefix: str, fields: Sequence[str]) -> Block:
    names = tuple(f"{prefix}.{field}" for field in fields)
    return Block(names, np.dtype([(field, np.float32) for field in fields], align=True))


def repeated(prefixes: Iterable[str], fields: Sequence[str]) -> Block:
    """An array of records with these fields, one for each prefix."""
    parts = [named(prefix, fields) for prefix in prefixes]
    names = tuple(name for part in parts for name in part.names)
    return Block(names, np.dtype((parts[0].dtype, (len(parts),))))


def indexed(prefix: str, labels: Iterable[object]) -> Block:
    """An array of numbers."""
    names = tuple(f"{prefix}.{label}" for label in labels)
    return Block(names, np.dtype((np.float32, (len(names),))))


def joined(**blocks: Block) -> Block:
    names = tuple(name for block in blocks.values() for name in block.names)
    return Block(names, np.dtype([(key, it.dtype) for key, it in blocks.items()], align=True))
