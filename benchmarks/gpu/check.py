"""Check this machine's GPU against its CPU, and time it beside transformers. Needs no network."""

import argparse
import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.gpu import work
from benchmarks.gpu.checkpoints import save_checkpoints
from benchmarks.timing import Options, row
from crossnorm.models.device import pick_device, runs_natively


class Size(NamedTuple):
    checked: int
    timed: int
    peer_batch: int
    """Where the search for the plain way's best batch size starts; 0 if it has none to choose."""
    fp32_gap: float
    bf16_gap: float
    """The largest difference from the CPU's fp32; of replies, the share that may differ."""


WORK = {
    # In bf16 a long reply of random weights soon takes another path, so only fp32 is held to it.
    "generate": Size(8, 2048, 512, 0.25, 1.0),
    "score": Size(8, 4096, 128, 2e-3, 0.2),
    "embed": Size(64, 50_000, 1024, 1e-4, 0.02),
    "search": Size(2000, 200_000, 2048, 1e-4, 1e-4),
    "train": Size(48, 512, 0, 0.01, 0.1),
}


def _process_without_gpus() -> ProcessPoolExecutor:
    """They are hidden from its start, since an import can make torch look for them."""
    pool = ProcessPoolExecutor(1, get_context("spawn"))
    with patch.dict(os.environ, CUDA_VISIBLE_DEVICES="-1"):
        pool.submit(int).result()
    return pool


def _result(name: str, folder: Path, precision: str) -> Any:
    return getattr(work, name)(folder, WORK[name].checked, precision)()


def _gap(found: list[Any], expected: list[Any]) -> float:
    if isinstance(expected[0], str):
        return float(np.mean(np.array(found) != np.array(expected)))
    return float(np.abs(np.subtract(found, expected)).max())


def _measure(name: str, folder: Path, expected: Any, tiny: bool) -> dict[str, Any]:
    size = WORK[name]
    precisions = ["fp32", "bf16"] if runs_natively("bf16") else ["fp32"]
    gaps = {p: _gap(_result(name, folder, p), expected) for p in precisions}
    agrees = all(gap <= getattr(size, f"{precision}_gap") for precision, gap in gaps.items())
    count, options = size.checked if tiny else size.timed, Options()
    given = folder, count, precisions[-1]
    ours = options.from_empty_store(lambda _: getattr(work, name)(*given))
    plainly = getattr(work, f"{name}_plainly")(*given)
    plainly(size.peer_batch or 1)  # Our better run is not our first either.
    peer = options.at_best_batch_size(
        plainly, size.peer_batch or 1, count if size.peer_batch else 1
    )
    rates = row(count, "rows", ours, peer, timed_in=precisions[-1])
    return {"agrees": agrees, "gaps": gaps, **rates}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="toy sizes, to try it without a GPU")
    tiny = parser.parse_args().tiny
    on_gpu = pick_device() == "cuda"
    if not (on_gpu or tiny):
        parser.error("torch sees no GPU. With --tiny, the CPU is checked against itself.")
    print(f"{torch.cuda.get_device_name() if on_gpu else 'CPU'}, torch {torch.__version__}")
    passed = True
    with (
        tempfile.TemporaryDirectory() as scratch,
        _process_without_gpus() as cpu,
    ):
        save_checkpoints(folder := Path(scratch), tiny)
        for name in WORK:
            try:
                expected = cpu.submit(_result, name, folder, "fp32").result()
                found = _measure(name, folder, expected, tiny)
            except ModuleNotFoundError as error:
                found = {"agrees": False, "not_run": f"install {error.name}"}
            passed &= found["agrees"]
            print(json.dumps({"name": name, **found}), flush=True)
    return 0 if passed else 1
