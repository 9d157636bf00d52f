"""Lists of agents that may have weights: opponents, and the members of a mixture."""

from collections.abc import Mapping
from typing import Any

from red7_env.errors import Red7Error, real_number


def weighted(entries: object, subject: str) -> tuple[list[Any], list[float]]:
    """The entries of a list, of a mapping to weights, or a lone one; and the chance of each."""
    if isinstance(entries, Mapping):
        weights = [real_number(w, f"a weight of {subject}", True) for w in entries.values()]
        listed = list(entries)
    else:
        listed = list(entries) if isinstance(entries, list | tuple) else [entries]
        weights = [1.0] * len(listed)
    if not listed:
        raise Red7Error(f"{subject} needs at least one agent")
    if not (total := sum(weights)):
        raise Red7Error(f"the weights of {subject} are all zero")
    return listed, [weight / total for weight in weights]
