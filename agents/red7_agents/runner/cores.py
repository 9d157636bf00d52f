"""How many cores this process may use."""

import math
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def usable_cores() -> int:
    """Those of the affinity mask, within a container's quota, shared between local ranks."""
    has_mask = hasattr(os, "sched_getaffinity")  # macOS and Windows have none
    cores = len(os.sched_getaffinity(0)) if has_mask else os.cpu_count() or 1
    cores = min([cores, *map(math.ceil, _quotas())])
    return max(cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)


def _quotas() -> list[float]:
    """The limit in cores of each Linux control group that holds this process."""
    groups = [PurePosixPath("/")]
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                groups += [PurePosixPath(path), *PurePosixPath(path).parents]
    quotas = []
    for group in (group.relative_to("/") for group in groups):
        version_1 = [
            _CGROUPS / "cpu" / group / f"cpu.cfs_{name}_us" for name in ("quota", "period")
        ]
        for files in ([_CGROUPS / group / "cpu.max"], version_1):
            with suppress(OSError, ValueError):  # no such group, or a quota of "max"
                quota, period = map(int, " ".join(file.read_text() for file in files).split())
                quotas += [quota / period] if quota > 0 else []
    return quotas
