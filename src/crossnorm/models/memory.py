"""Fit a model's work into the memory that it has."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import psutil
import torch

from crossnorm.errors import UserError
from crossnorm.models.requests import Deliver

log = logging.getLogger(__name__)
T = TypeVar("T")
_FEWEST_TOKENS = 16
_LARGEST_REUSED_BYTES = 31 << 20


def reuse_freed_memory() -> None:
    """Keep glibc from handing each layer's activations back to the system, to fault in again.

    It holds on to blocks as large as the largest that was ever freed, up to 32 MB: see mallopt(3).
    """
    torch.empty(_LARGEST_REUSED_BYTES, dtype=torch.uint8)


def free_bytes(network: Any) -> int:
    """Free memory where the network is. Layers share out work evenly, so the fullest GPU counts."""
    if network.device.type == "cpu":
        return int(psutil.virtual_memory().available)
    torch.cuda.empty_cache()
    gpus = {weight.device for weight in network.parameters()}
    return len(gpus) * min(torch.cuda.mem_get_info(gpu)[0] for gpu in gpus)


def within_memory(
    weights: Any,
    work: Callable[[list[T], Deliver[Any]], None],
    asked: list[T],
    deliver: Deliver[Any],
) -> None:
    """Do the work. Each time that memory runs out, halve the batch and go on with what is left."""
    waiting = dict(enumerate(asked))
    while waiting:
        indices = list(waiting)

        def done(position: int, result: Any, indices: list[int] = indices) -> None:
            del waiting[indices[position]]
            deliver(indices[position], result)

        try:
            return work(list(waiting.values()), done)
        except torch.OutOfMemoryError:
            if weights.batch_tokens <= _FEWEST_TOKENS:
                raise too_large(weights.spec, "even one prompt at a time") from None
        weights.batch_tokens //= 2
        message = "%s ran out of memory, and goes on with batches of %d tokens."
        log.warning(message, weights.spec.id, weights.batch_tokens)


def too_large(spec: Any, what: str) -> UserError:
    smaller = "set `precision: bf16`, " if spec.precision == "fp32" else ""
    return UserError(
        f"{spec.id} does not fit in the memory of {spec.gpus} GPU(s): there is no room for {what}. "
        f"Raise its `gpus`, {smaller}or ask for GPUs with more memory."
    )
