import os

from hypothesis import settings

# No deadline, because the first call into the engine may compile it.
settings.register_profile("red7", derandomize=True, deadline=None, database=None)
settings.load_profile("red7")

# Before torch is imported: its threads gain nothing here, and crawl on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")
