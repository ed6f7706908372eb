"""Different GPUs for a workstation's concurrent jobs. On a cluster the scheduler sees to that."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from platformdirs import user_cache_path

from crossnorm.core.fingerprint import digest

_OFFERED = "CROSSNORM_GPUS"


def offer_gpus(names: list[str]) -> None:
    """Name the GPUs that the jobs started from this process choose from."""
    os.environ[_OFFERED] = ",".join(names)


@contextmanager
def own_gpus(count: int) -> Iterator[None]:
    """Wait for `count` GPUs that no other job holds, and hide the rest from this process."""
    offered = list(filter(None, os.environ.get(_OFFERED, "").split(",")))
    if not offered:
        yield
        return
    folder = user_cache_path("crossnorm", ensure_exists=True)
    count = min(count, len(offered))
    while True:
        # The system drops a lock when its process dies, so no kill leaves a GPU taken.
        with ExitStack() as locks:
            held: list[str] = []
            for name in offered:
                if len(held) < count:
                    path = folder / f"gpu-{digest([os.uname().nodename, name])}.lock"
                    with suppress(BlockingIOError):
                        lock = locks.enter_context(path.open("a"))
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        held.append(name)
            if len(held) == count:
                os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(held)
                yield
                return
        time.sleep(1)
