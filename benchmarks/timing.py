"""What the benchmarks of local models share: options, the clock and the peer's batch size."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from crossnorm.store import Store


class Timed(NamedTuple):
    seconds: float
    result: Any
    batch_size: int | None = None


@dataclass(frozen=True)
class Options:
    scale: float = 1.0
    model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    precision: str | None = None
    cpu_seconds: bool = False
    tuning: bool = False

    def timed(self, work: Callable[[], Any]) -> Timed:
        clock = time.process_time if self.cpu_seconds else time.perf_counter
        start = clock()
        result = work()
        return Timed(clock() - start, result)

    def from_empty_store(self, prepare: Callable[[Store], Callable[[], Any]]) -> Timed:
        """The faster of two runs, for the peer's best run is not its first either.

        `prepare` loads the weights, as the peers' are loaded, and gives the work to time.
        """
        runs = []
        for _ in range(2):
            with tempfile.TemporaryDirectory() as folder:
                runs.append(self.timed(prepare(Store(Path(folder, "store")))))
            print(f"  ours: {runs[-1].seconds:.1f} s", flush=True)
        return min(runs, key=lambda run: run.seconds)

    def at_best_batch_size(self, work: Callable[[int], Any], size: int, most: int) -> Timed:
        """The peer's run, once half and twice its batch size have proved slower."""
        runs: dict[int, Timed] = {}
        size = min(size, most)
        while untried := [n for n in (size, min(size * 2, most), size // 2) if n and n not in runs]:
            trial = untried[0]
            runs[trial] = self.timed(partial(work, trial))._replace(batch_size=trial)
            print(f"  peer at batch size {trial}: {runs[trial].seconds:.1f} s", flush=True)
            # A gain under 3% is noise, and would only lead on to more sizes.
            if runs[trial].seconds < 0.97 * runs[size].seconds:
                size = trial
        return min(runs.values(), key=lambda run: run.seconds)


def row(count: int, unit: str, ours: Timed, peer: Timed, **details: Any) -> dict:
    rates = {"ours": count / ours.seconds, "peer": count / peer.seconds}
    measured = {**rates, "ratio": peer.seconds / ours.seconds, "unit": f"{unit}/s", "count": count}
    return {**measured, "peer_batch_size": peer.batch_size, **details}
