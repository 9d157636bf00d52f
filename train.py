"""Train a Red7 agent by self-play. The same as `red7 train`; see `python train.py --help`."""

import sys

from red7_agents.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
