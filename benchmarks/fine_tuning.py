"""Whether `--init pretrained` does harm under the defaults. Takes about 30 minutes on two cores.

python benchmarks/fine_tuning.py

The runs are counted in steps, so the figures are the same on a busy machine.
"""

import tempfile
from pathlib import Path

import red7_agents
from red7_agents.models.checkpoint import load_checkpoint
from red7_agents.runs import BEST
from red7_env import Rules

DEALS = 2027  # those of 2026 helped to choose the defaults
SHORT = 40_960
# The steps of the longer run, and the games of each match.
VARIANTS = {"basic": (819_200, 40_000), "advanced": (409_600, 4000), "full": (245_760, 2000)}


def main():
    print("| Variant | Steps | Against `pretrained` | Games | Step of `best` |")
    print("|---|--:|---|--:|--:|")
    for variant, (longer, games) in VARIANTS.items():
        with tempfile.TemporaryDirectory() as out:
            for steps in (SHORT, longer):
                flags = {"init": "pretrained", "variant": variant, "threads": 2, "steps": steps}
                agent = red7_agents.train(out=out, resume=steps > SHORT, **flags)
                rules, best = Rules.from_variant(variant), load_checkpoint(Path(out, BEST))
                result = red7_agents.evaluate(agent, "pretrained", rules, games, DEALS)
                cells = (
                    f"`{variant}`",
                    f"{steps:,}",
                    result,
                    f"{games:,}",
                    f"{best.about['steps']:,}",
                )
                print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
