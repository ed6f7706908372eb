"""Gather a question's option scores, which are computed in any order."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from torch import Tensor

from crossnorm.models.requests import Choice, Deliver, Scores


def summed(logprobs: Tensor, spans: Sequence[tuple[int, list[int]]]) -> list[float]:
    """For each first row and its tokens, the sum of their log-probabilities from that row on.

    All are read at once, because each read makes the program wait for a GPU.
    """
    rows = [row for first, tokens in spans for row in range(first, first + len(tokens))]
    picked = logprobs[rows, [token for _, tokens in spans for token in tokens]].cpu().numpy()
    owners = np.repeat(np.arange(len(spans)), [len(tokens) for _, tokens in spans])
    return np.bincount(owners, picked, len(spans)).astype(float).tolist()


class OptionTotals:
    """Delivers each question as soon as all of its options are scored."""

    def __init__(self, choices: list[Choice], deliver: Deliver[Scores]) -> None:
        self._choices, self._deliver = choices, deliver
        self._found: dict[int, dict[int, tuple[float, int]]] = defaultdict(dict)

    def add(self, index: int, option: int, logprob: float, tokens: int) -> None:
        self._found[index][option] = (logprob, tokens)
        if len(self._found[index]) == len(self._choices[index].options):
            ordered = (result for _, result in sorted(self._found.pop(index).items()))
            logprobs, counts = zip(*ordered, strict=True)
            self._deliver(index, Scores(logprobs, counts))
