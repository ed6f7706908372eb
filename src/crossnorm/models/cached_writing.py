"""Generate from prompts that were read as a prefix tree.

The prefix that a whole batch shares (the trunk) is cached once. Each row caches only the rest, and
leaves the batch when its reply ends.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from crossnorm.models.prefix_tree import Stream, Tree, forward
from crossnorm.models.weights import shared_length
from crossnorm.models.writing import Draft, advance

_MOST_ROWS = 256
_GROWTH = 16  # Columns added at a time. Products on part of a wider cache would copy it.


def write_from_tree(
    network: Any, drafts: list[Draft], batch_tokens: int, cache_tokens: int
) -> None:
    for group in _groups(sorted(drafts, key=lambda draft: draft.ids), cache_tokens):
        batch = _Batch(group)
        batch.read(network, batch_tokens)
        while batch.drop_ended():
            batch.step(network)


def _groups(drafts: list[Draft], cache_tokens: int) -> Iterator[list[Draft]]:
    group: list[Draft] = []
    longest = 0
    for draft in drafts:
        length = draft.longest
        if group:
            width = max(longest, length) - shared_length(group[0].ids, draft.ids)
            if len(group) == _MOST_ROWS or (len(group) + 1) * width > cache_tokens:
                yield group
                group, longest = [], 0
        group.append(draft)
        longest = max(longest, length)
    yield group


class _Batch:
    """Rows' own tokens are aligned to the right, so that all rows write to the same column."""

    def __init__(self, drafts: list[Draft]) -> None:
        self._drafts = drafts
        self._trunk_length = shared_length(drafts[0].ids, drafts[-1].ids)
        lengths = np.array([len(draft.ids) for draft in drafts]) - self._trunk_length
        self._column = int(lengths.max())
        self._firsts = self._column - lengths
        self._width = self._column
        self._trunk: dict[int, list[Tensor]] = {}
        self._own: dict[int, list[Tensor]] = {}

    def read(self, network: Any, batch_tokens: int) -> None:
        """Read the prompts, and choose each reply's first token."""
        tree = Tree.of([draft.ids for draft in self._drafts], [0] * len(self._drafts))
        lasts = np.array([path[-1] for path in tree.paths])
        stream = Stream(network, tree, batch_tokens)
        for wanted, logits, _ in stream.logits(lasts):
            if len(rows := np.flatnonzero(np.isin(lasts, wanted))):
                self._keep(stream, rows, [stream.nodes.searchsorted(tree.paths[r]) for r in rows])
                advance([self._drafts[r] for r in rows], logits[wanted.searchsorted(lasts[rows])])

    def _keep(self, stream: Stream, rows: np.ndarray, places: list[np.ndarray]) -> None:
        """Copy the rows' keys and values out of the stream."""
        own = [place[self._trunk_length :] for place in places]
        source = torch.from_numpy(np.concatenate(own))
        owners = torch.from_numpy(np.repeat(rows, [len(place) for place in own]))
        columns = torch.cat([torch.arange(self._firsts[row], self._column) for row in rows])
        for layer, pair in stream.cache.items():
            if layer not in self._own:
                self._trunk[layer] = [part[0][:, places[0][: self._trunk_length]] for part in pair]
                self._own[layer] = [self._room_for(part) for part in pair]
            for kept, part in zip(self._own[layer], pair, strict=True):
                kept[owners, :, columns] = part[0].transpose(0, 1)[source]

    def _room_for(self, part: Tensor) -> Tensor:
        """Zeros for the prompts, with storage behind them for the longest replies."""
        _, heads, _, size = part.shape
        most = self._width + max(draft.limit for draft in self._drafts) + _GROWTH
        storage = part.new_empty(len(self._drafts), heads, most, size)
        return storage.resize_(len(self._drafts), heads, self._width, size).zero_()

    def drop_ended(self) -> int:
        """Move rows from the end into the places of ended ones. Gives the number left."""
        going = [row for row, draft in enumerate(self._drafts) if not draft.done]
        holes = [row for row, draft in enumerate(self._drafts[: len(going)]) if draft.done]
        for hole, row in zip(holes, going[len(going) - len(holes) :], strict=True):
            self._drafts[hole], self._firsts[hole] = self._drafts[row], self._firsts[row]
            for pair in self._own.values():
                for kept in pair:
                    kept[hole] = kept[row]
        del self._drafts[len(going) :]
        return len(going)

    def step(self, network: Any) -> None:
        """Add one token to every row. The rows go through the model side by side, as one row."""
        drafts = self._drafts
        if self._column == self._width:
            self._grow()
        columns = np.arange(self._width)
        unused = (columns < self._firsts[: len(drafts), None]) | (columns > self._column)
        self._unused = torch.from_numpy(unused)[:, None, None].to(network.device)
        ids = [draft.written[-1] for draft in drafts]
        positions = [len(draft.ids) + len(draft.written) - 1 for draft in drafts]
        advance(drafts, forward(network, ids, positions, np.arange(len(drafts)), self._attend))
        self._column += 1

    def _grow(self) -> None:
        """Add empty columns, and drop the rows and columns of replies that have ended."""
        rows = len(self._drafts)
        first = int(self._firsts[:rows].min())
        for pair in self._own.values():
            for kept in pair:
                wider = functional.pad(kept[:rows, :, first:], (0, 0, 0, _GROWTH))
                kept.resize_(wider.shape).copy_(wider)  # In place: new memory is slow to touch.
        self._firsts -= first
        self._column -= first
        self._width = self._column + _GROWTH

    def _attend(
        self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float | None
    ) -> Tensor:
        _, heads, rows, size = key.shape
        for kept, new in zip(self._own[layer], (key, value), strict=True):
            kept[:rows, :, self._column] = new[0].transpose(0, 1)
        keys, values = (kept[:rows] for kept in self._own[layer])
        trunk_keys, trunk_values = self._trunk[layer]
        query = query[0].transpose(0, 1).reshape(rows, heads, -1, size) * (scale or size**-0.5)
        on_trunk = torch.einsum("rhgd,htd->rhgt", query, trunk_keys)
        on_own = (query @ keys.mT).masked_fill_(self._unused.to(query.device), -torch.inf)
        weights = torch.cat([on_trunk, on_own], -1).softmax(-1, dtype=torch.float32).to(query)
        output = weights[..., self._trunk_length :].contiguous() @ values
        output += torch.einsum("rhgt,htd->rhgd", weights[..., : self._trunk_length], trunk_values)
        return output.reshape(1, rows, -1, size)
