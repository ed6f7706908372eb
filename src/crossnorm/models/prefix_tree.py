"""Read many prompts in one stream, computing each shared prefix once.

Sorted rows form a tree of tokens. The stream visits it depth first, a chunk at a time, and each
token attends to its ancestors alone. Only the keys and values of the current path are carried on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import AttentionInterface

from crossnorm.models import cpu_products
from crossnorm.models.weights import Ids, shared_length

Attend = Callable[[int, Tensor, Tensor, Tensor, float | None], Tensor]
"""Layer, query, key, value and scale to the attention output."""

_CHUNK_TOKENS = {"cpu": 512, "cuda": 2048}
# Attention within a block is dense, and most of a chunk's tokens do not see each other.
_BLOCK_TOKENS = {"cpu": 32, "cuda": 2048}


def _attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: None,
    *,
    attend: Attend,
    **rest: Any,
) -> tuple[Tensor, None]:
    return attend(module.layer_idx, query, key, value, rest.get("scaling")), None


AttentionInterface.register("crossnorm", _attention)


def forward(network: Any, ids: Any, positions: Any, wanted: Any, attend: Attend) -> Tensor:
    """The logits at the `wanted` places of one row of tokens, with our own attention."""

    def tensor(values: Any) -> Tensor:
        return torch.as_tensor(values, dtype=torch.long, device=network.device)

    places = tensor(wanted)
    own, network.config._attn_implementation = network.config._attn_implementation, "crossnorm"
    try:
        with _last_layer_only_at(network, places, len(ids)):
            return network(
                input_ids=tensor(ids)[None],
                position_ids=tensor(positions)[None],
                logits_to_keep=places,
                use_cache=False,
                attend=attend,
            ).logits[0]
    finally:
        network.config._attn_implementation = own


@contextmanager
def _last_layer_only_at(network: Any, places: Tensor, length: int) -> Iterator[None]:
    """No token attends to what the last feed-forward layer gives, so it runs where it is read."""
    layers = getattr(network.base_model, "layers", None)
    if not layers or len(places) == length:
        yield
        return

    def narrow(_: Any, given: tuple[Tensor]) -> Tensor:
        return given[0][:, places.to(given[0].device)]

    def widen(_: Any, __: Any, output: Tensor) -> Tensor:
        whole = output.new_zeros(1, length, output.shape[2])
        return whole.index_copy_(1, places.to(output.device), output)

    with (
        layers[-1].mlp.register_forward_pre_hook(narrow),
        layers[-1].mlp.register_forward_hook(widen),
    ):
        yield


@dataclass
class Tree:
    """Nodes are numbered depth first. `paths[i]` holds row i's nodes from `starts[i]` on."""

    tokens: np.ndarray
    depths: np.ndarray
    ends: np.ndarray
    """One past each node's last descendant."""
    paths: list[np.ndarray]

    @classmethod
    def of(cls, rows: list[Ids], starts: list[int]) -> "Tree":
        tokens: Ids = []
        depths: list[int] = []
        ends = np.full(sum(map(len, rows)), np.iinfo(np.int32).max, np.int32)
        paths = [np.empty(0, int)] * len(rows)
        path: list[int] = []
        previous: Ids = []
        for index in sorted(range(len(rows)), key=rows.__getitem__):
            row = rows[index]
            shared = shared_length(previous, row)
            ends[path[shared:]] = len(tokens)
            path[shared:] = range(len(tokens), len(tokens) + len(row) - shared)
            tokens += row[shared:]
            depths += range(shared, len(row))
            paths[index], previous = np.array(path[starts[index] :], int), row
        return cls(np.array(tokens), np.array(depths), ends[: len(tokens)], paths)


class Stream:
    """The keys and values of each layer, for the nodes that later chunks still attend to."""

    def __init__(self, network: Any, tree: Tree, batch_tokens: int) -> None:
        self._network, self._tree = network, tree
        self._chunk = min(batch_tokens, _CHUNK_TOKENS[network.device.type])
        self.nodes = np.empty(0, int)
        self.cache: dict[int, tuple[Tensor, Tensor]] = {}

    def logits(self, wanted: np.ndarray) -> Iterator[tuple[np.ndarray, Tensor, int]]:
        """For each chunk: its `wanted` nodes, their logits, and the number of nodes read so far.

        Until the next chunk, `cache` holds the nodes in `nodes`: the chunk and its ancestors.
        """
        tree = self._tree
        is_wanted = np.zeros(len(tree.tokens), bool)
        is_wanted[wanted] = True
        for start in range(0, len(tree.tokens), self._chunk):
            chunk = np.arange(start, min(start + self._chunk, len(tree.tokens)))
            carried = np.flatnonzero(tree.ends[self.nodes] > start)
            self.nodes = np.concatenate([self.nodes[carried], chunk])
            self._carried = torch.from_numpy(carried)
            self._plan_blocks(chunk)
            places = np.flatnonzero(is_wanted[chunk])
            ids, positions = tree.tokens[chunk], tree.depths[chunk]
            logits = forward(self._network, ids, positions, places, self._attend)
            yield chunk[places], logits, int(chunk[-1]) + 1

    def _plan_blocks(self, chunk: np.ndarray) -> None:
        """Cut the chunk into blocks, and list the nodes that each can see, padded to one length."""
        size = min(len(chunk), _BLOCK_TOKENS[self._network.device.type])
        blocks = np.pad(chunk, (0, -len(chunk) % size), "edge").reshape(-1, size, 1)
        ends = self._tree.ends[self.nodes]
        reached = (self.nodes <= blocks[:, -1]) & (blocks[:, 0] < ends)
        seen = np.argsort(~reached, axis=1, kind="stable")[:, : reached.sum(1).max()]
        sees = (self.nodes[seen][:, None] <= blocks) & (blocks < ends[seen][:, None])
        self._seen = torch.from_numpy(seen)
        self._bias = torch.where(torch.from_numpy(sees), 0.0, -torch.inf)[:, None]

    def _attend(
        self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float | None
    ) -> Tensor:
        self._bias = self._bias.to(query)
        self._carried, self._seen = self._carried.to(query.device), self._seen.to(query.device)
        if layer in self.cache:
            key, value = (
                torch.cat([old.index_select(2, self._carried), new], 2)
                for old, new in zip(self.cache[layer], (key, value), strict=True)
            )
        self.cache[layer] = key, value
        blocks, _, size, _ = self._bias.shape
        tokens = query.shape[2]
        if tokens < blocks * size:
            query = functional.pad(query, (0, 0, 0, blocks * size - tokens))
        seen = (part[0].index_select(1, self._seen.ravel()) for part in (key, value))
        query, key, value = (
            p.unflatten(1, (blocks, -1)).transpose(0, 1) for p in (query[0], *seen)
        )
        output = cpu_products.attention(query, key, value, self._bias, scale)
        return output.flatten(0, 1)[None, :tokens]


def score_rows(
    network: Any, rows: list[tuple[Ids, int]], batch_tokens: int
) -> Iterator[tuple[int, float]]:
    """Each row's index and the log-probability of its tokens past the given ones, as they come."""
    # A row's last token is predicted but never read.
    tree = Tree.of([ids[:-1] for ids, _ in rows], [given - 1 for _, given in rows])
    nodes = np.concatenate(tree.paths)
    targets = np.concatenate([ids[given:] for ids, given in rows]).astype(int)
    owners = np.repeat(np.arange(len(rows)), [len(path) for path in tree.paths])
    last = np.array([path.max(initial=0) for path in tree.paths])
    totals, before = np.zeros(len(rows)), 0
    for wanted, logits, read in Stream(network, tree, batch_tokens).logits(nodes):
        here = np.flatnonzero((before <= nodes) & (nodes < read))
        logprobs = logits.float().log_softmax(-1)[wanted.searchsorted(nodes[here]), targets[here]]
        np.add.at(totals, owners[here], logprobs.cpu().numpy())
        for row in np.flatnonzero((before <= last) & (last < read)):
            yield int(row), float(totals[row])
        before = read
