"""The forward and backward passes of one training step, on a CPU.

Cores that share a pass wait for each other at every operation, so two passes run side by side.
"""

import copy
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import torch

from crossnorm.entailment.cpu_kernels import CpuKernels

_TOKENS_AT_ONCE = 16

Batch = dict[str, torch.Tensor]
Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""A sum over tokens, from their logits and labels."""
Pass = tuple[Batch, int]
"""Rows, and the seed of their dropout."""


class CpuPasses:
    def __init__(self, network: torch.nn.Module) -> None:
        self._own = _Lane(network)

    @cached_property
    def _twin(self) -> "_Lane":
        """The same weights with gradients of their own, so that sums keep a fixed order."""
        network = self._own.network
        shared = {
            id(weight): torch.nn.Parameter(weight.detach(), weight.requires_grad)
            for weight in network.parameters()
        }
        return _Lane(copy.deepcopy(network, shared))

    def run(self, parts: Sequence[Batch], loss: Loss) -> torch.Tensor:
        """Set the network's gradients to those of the parts' summed loss, and return that."""
        # Seeded by torch, whose state a checkpoint restores.
        passes = list(zip(parts, torch.randint(2**62, (len(parts),)).tolist(), strict=True))
        # The last part is seldom full, and would leave its partner's cores idle.
        paired = (len(passes) - 1) // 2 * 2 if torch.get_num_threads() % 2 == 0 else 0
        self._own.clear()
        total = self._side_by_side(passes[:paired], loss) if paired else 0.0
        return torch.tensor(total + self._own.run(passes[paired:], loss))

    def _side_by_side(self, passes: Sequence[Pass], loss: Loss) -> float:
        own, twin, threads = self._own, self._twin, torch.get_num_threads()
        twin.clear()
        stop = threading.Event()
        half = partial(torch.set_num_threads, threads // 2)
        with ThreadPoolExecutor(1, initializer=half) as pool:
            try:
                half()
                beside = pool.submit(twin.run, passes[1::2], loss, stop.is_set)
                total = own.run(passes[::2], loss) + beside.result()
            finally:
                stop.set()  # so that Ctrl-C need not wait for the whole step
                torch.set_num_threads(threads)
        for gradient, other in zip(own.gradients.values(), twin.gradients.values(), strict=True):
            gradient += other
        return total


class _Lane:
    def __init__(self, network: torch.nn.Module) -> None:
        self.network = network
        # Kept from step to step: fresh memory costs a page fault every 4 kB.
        self.gradients = {w: torch.empty_like(w) for w in network.parameters() if w.requires_grad}

    def clear(self) -> None:
        self.network.train()
        for weight, gradient in self.gradients.items():
            weight.grad = gradient.zero_()

    def run(
        self, passes: Sequence[Pass], loss: Loss, stopped: Callable[[], bool] = lambda: False
    ) -> float:
        total = 0.0
        for part, seed in passes:
            if stopped():
                break
            inputs = {name: values for name, values in part.items() if name != "labels"}
            with CpuKernels(seed):
                logits = self.network(**inputs, use_cache=False).logits
            total += _backward(logits, part["labels"], loss)
        return total


def _backward(logits: torch.Tensor, labels: torch.Tensor, loss: Loss) -> float:
    """Overwrite the logits with their gradient, in pieces that fit the cache, and pass it back."""
    total, values = 0.0, logits.detach()
    pieces = values.view(labels.numel(), -1).split(_TOKENS_AT_ONCE)
    for piece, wanted in zip(pieces, labels.flatten().split(_TOKENS_AT_ONCE), strict=True):
        leaf = piece.detach().requires_grad_()
        share = loss(leaf, wanted)
        piece.copy_(torch.autograd.grad(share, leaf)[0])
        total += share.item()
    logits.backward(values)
    return total
