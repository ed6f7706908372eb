"""Gather a question's option scores, which are computed in any order."""

from collections import defaultdict

from crossnorm.models.requests import Choice, Deliver, Scores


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
