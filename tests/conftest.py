import os
import random
import secrets
import signal
import sys
import tempfile

import numpy as np
import pytest
from hypothesis import settings

# No deadline, because the first call into the engine may compile it.
settings.register_profile("red7", derandomize=True, deadline=None, database=None)
settings.load_profile("red7")

# Before torch is imported: its threads gain nothing here, and crawl on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# The page's games, and those of any `red7 play` that a test starts, stay out of the user's folder.
_DATA = tempfile.TemporaryDirectory()
os.environ["XDG_DATA_HOME"] = _DATA.name

# A shell's background job, or nohup, would have the tests and their children ignore these.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(autouse=True)
def seeded_chance():
    """Whatever a test leaves unseeded, such as a new model's weights, is the same in every run."""
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)
    entropy = random.Random(0).getrandbits
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(secrets, "randbits", entropy)
        patch.setattr(np.random.bit_generator, "randbits", entropy, raising=False)
        yield
