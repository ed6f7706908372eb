"""Each vector's nearest neighbours on the other side, in both directions."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from crossnorm.core.progress import progress
from crossnorm.models.device import pick_device, visible_gpus

log = logging.getLogger(__name__)

NEIGHBOURS = 4
BLOCK = 2048
GPU_COSINES = 1 << 28  # a gigabyte at a time
MOST_CLUSTERS = 1024
LEAST_PROBED = 0.08
TRIAL_ROWS = 500
TRIAL_RECALL = 0.997

Block = tuple[np.ndarray, np.ndarray]
"""Rows of the left side and rows of the right, all of which are compared."""


class Neighbours(NamedTuple):
    """A row for each vector, best first. Where the other side runs out, the id is -1."""

    cosines: np.ndarray
    ids: np.ndarray


BothWays = tuple[Neighbours, Neighbours]
"""The neighbours of the left side in the right, and of the right side in the left."""


def nearest(left: np.ndarray, right: np.ndarray, *, approximate: bool = False) -> BothWays:
    """Search vectors of unit length. On a GPU the search is always exact."""
    forward, backward = _Best(len(left)), _Best(len(right))
    if not len(left) or not len(right):
        return forward.found, backward.found
    if visible_gpus() and pick_device() == "cuda":  # the first spares the import of torch
        _search_with_torch(left, right, forward, "cuda")
        _search_with_torch(right, left, backward, "cuda")
        return forward.found, backward.found

    if approximate:
        blocks = _nearby_blocks(left, right)
    else:
        blocks = _tiles(np.arange(len(left)), np.arange(len(right)))
    _compare(left, right, blocks, forward, backward)
    return forward.found, backward.found


def _search_with_torch(queries: np.ndarray, base: np.ndarray, best: "_Best", device: str) -> None:
    import torch

    others = torch.tensor(base, device=device).T
    count, step = min(NEIGHBOURS, len(base)), max(1, GPU_COSINES // len(base))
    for start in range(0, len(queries), step):
        rows = slice(start, start + step)
        cosines, ids = (torch.tensor(queries[rows], device=device) @ others).topk(count)
        best.put(rows, ids.cpu().numpy(), cosines.cpu().numpy())


def _tiles(rows: np.ndarray, columns: np.ndarray) -> list[Block]:
    return [
        (rows[i : i + BLOCK], columns[j : j + BLOCK])
        for i in range(0, len(rows), BLOCK)
        for j in range(0, len(columns), BLOCK)
    ]


def _nearby_blocks(left: np.ndarray, right: np.ndarray) -> list[Block]:
    """An inverted file: cluster the right side, and send each left row to its nearest clusters."""
    import faiss

    count = min(MOST_CLUSTERS, 1 + len(right) // 20)
    means = faiss.Kmeans(
        right.shape[1],
        count,
        niter=8,
        spherical=True,
        min_points_per_centroid=1,
        max_points_per_centroid=40,
    )
    means.train(right)
    home = means.index.search(right, 1)[1][:, 0]

    # How many clusters it takes depends on the encoder and the text, so an exact trial decides.
    trial = left[:: 1 + (len(left) - 1) // TRIAL_ROWS]
    _, true = faiss.knn(trial, right, min(NEIGHBOURS, len(right)), faiss.METRIC_INNER_PRODUCT)
    ranks = means.index.search(trial, count)[1].argsort(axis=1)
    needed = np.quantile(np.take_along_axis(ranks, home[true], 1), TRIAL_RECALL, method="higher")
    probes = max(int(needed) + 1, round(count * LEAST_PROBED))
    log.info("Searching the nearest %d of %d clusters", probes, count)

    visits = np.zeros((count, len(left)), bool)
    visits[means.index.search(left, probes)[1], np.arange(len(left))[:, None]] = True
    return [
        block
        for cluster in range(count)
        for block in _tiles(np.flatnonzero(visits[cluster]), np.flatnonzero(home == cluster))
    ]


def _compare(
    left: np.ndarray,
    right: np.ndarray,
    blocks: Sequence[Block],
    forward: "_Best",
    backward: "_Best",
) -> None:
    """One product serves both directions, where two FAISS searches would compute it twice."""

    def compare(block: Block) -> None:
        rows, columns = block
        cosines = left[rows] @ right[columns].T
        i, j = _at_least(cosines, forward.floor(rows, cosines)[:, None])
        forward.offer(rows[i], columns[j], cosines[i, j])
        i, j = _at_least(cosines, backward.floor(columns, cosines.T))
        backward.offer(columns[j], rows[i], cosines[i, j])

    # A block for each core, so that the work around the products is shared too.
    blas = ThreadpoolController().select(user_api="blas")
    cores = min((library["num_threads"] for library in blas.info()), default=1)
    with (
        blas.limit(limits=1),
        ThreadPoolExecutor(cores) as pool,
        progress(len(blocks), "Searching", "block") as bar,
    ):
        for _ in pool.map(compare, blocks):
            bar.update()


def _at_least(cosines: np.ndarray, floor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.divmod(np.flatnonzero(cosines >= floor), cosines.shape[1])


class _Best:
    """The best neighbours so far. Ties go to the lower id, so the order of blocks is immaterial."""

    def __init__(self, size: int) -> None:
        shape = (size, NEIGHBOURS)
        self.found = Neighbours(np.full(shape, -np.inf, np.float32), np.full(shape, -1))
        self._lock = threading.Lock()

    def worst(self, owners: np.ndarray) -> np.ndarray:
        return self.found.cosines[owners, -1]

    def floor(self, owners: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        """For each row, a cosine below which nothing can be among its best."""
        floor = self.worst(owners)
        if np.isinf(floor).any() and cosines.shape[1] >= NEIGHBOURS:
            # The least of k slices' maxima is at most the kth best, and far cheaper than a sort.
            maxima = [part.max(axis=1) for part in np.array_split(cosines, NEIGHBOURS, axis=1)]
            return np.maximum(floor, np.min(maxima, axis=0))
        return floor

    def put(self, owners: slice, ids: np.ndarray, cosines: np.ndarray) -> None:
        """Keep these rows' final neighbours."""
        order = np.lexsort((ids, -cosines))
        for kept, new in zip(self.found, (cosines, ids), strict=True):
            kept[owners, : order.shape[1]] = np.take_along_axis(new, order, 1)

    def offer(self, owners: np.ndarray, ids: np.ndarray, cosines: np.ndarray) -> None:
        gaining = cosines >= self.worst(owners)
        owners, ids, cosines = owners[gaining], ids[gaining], cosines[gaining]
        changed = np.unique(owners)
        owners = np.concatenate([owners, changed.repeat(NEIGHBOURS)])
        with self._lock:
            ids = np.concatenate([ids, self.found.ids[changed].ravel()])
            cosines = np.concatenate([cosines, self.found.cosines[changed].ravel()])
            order = np.lexsort((ids, -cosines, owners))
            best = order[np.searchsorted(owners[order], changed)[:, None] + np.arange(NEIGHBOURS)]
            self.found.ids[changed], self.found.cosines[changed] = ids[best], cosines[best]
