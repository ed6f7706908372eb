"""Ask a model until its reply can be read, or weigh the options of a closed question."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from crossnorm.errors import UserError
from crossnorm.models import Choice, Decoding, Model, Prompt, Reply

T = TypeVar("T")
log = logging.getLogger(__name__)
RETRY_TEMPERATURE = 0.7


@dataclass(frozen=True)
class Attempt(Generic[T]):
    """The last reply to a prompt, and what was read from it: None if nothing was."""

    reply: Reply
    value: T | None

    @property
    def status(self) -> str:
        if self.value is not None:
            return "ok"
        return "unreadable" if self.reply.status == "ok" else self.reply.status


def ask(
    model: Model,
    prompts: Sequence[Prompt],
    read: Callable[[int, str], T | None],
    decoding: Decoding,
    retries: int,
) -> list[Attempt[T]]:
    """Generate replies, and draw again for those that `read(index, text)` cannot read."""
    attempts: dict[int, Attempt[T]] = {}
    pending = list(range(len(prompts)))
    for sample in range(retries + 1):
        replies = model.generate([replace(prompts[i], sample=sample) for i in pending], decoding)
        for index, reply in zip(pending, replies, strict=True):
            value = read(index, _whole_lines(reply)) if reply.answered else None
            attempts[index] = Attempt(reply, value)
        pending = [i for i in pending if attempts[i].value is None and attempts[i].reply.answered]
        if not pending:
            break
        # A greedy retry would only repeat itself.
        temperature = decoding.temperature or RETRY_TEMPERATURE
        decoding = decoding.model_copy(update={"temperature": temperature})
    return list(attempts.values())


def weigh(
    model: Model, prompts: Sequence[Prompt], options: tuple[str, ...]
) -> tuple[np.ndarray, list[str]]:
    """Each prompt's probabilities over the options (NaN if it has none), and its status."""
    results = model.score([Choice(prompt, options) for prompt in prompts])
    missing = (np.nan,) * len(options)
    logprobs = np.array([r.logprobs or missing for r in results]).reshape(-1, len(options))
    odds = np.exp(logprobs - logprobs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True), [result.status for result in results]


def report_failures(replies: Sequence[tuple[str, str]], what: str, section: str) -> None:
    """Warn of the `(status, text)` replies that gave nothing, and stop if none gave anything."""
    counts = Counter(status for status, _ in replies)
    total, succeeded = counts.total(), counts.pop("ok", 0)
    if not counts:
        return
    causes = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    message = f"{total - succeeded} of {total} {what} gave no usable reply ({causes})."
    if not succeeded:
        raise UserError(
            f"{message} One reply was {replies[0][1][:300]!r}. "
            f"Check the model, its prompt and `decoding` in `{section}`."
        )
    log.warning("%s They are left out, and listed in norms/failures.csv.", message)


def _whole_lines(reply: Reply) -> str:
    """Half a sentence can say the opposite of the whole, so a cut-off last line is dropped."""
    return reply.text.rpartition("\n")[0] if reply.status == "cut_off" else reply.text
