"""The rows that the steps pass on: items, and the requests made from them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar, get_type_hints

import pandas as pd

ENGLISH = "en"
MASK = "<mask>"
NO_COUNTRY = "No country"
TRUE, FALSE = "True", "False"
RUN = ["model", "protocol", "method", "shots", "wording"]
"""The columns that say how a figure was measured."""


class Item(NamedTuple):
    """One wording of a question or statement, about one country, in one language."""

    item: str
    """Shared by the paraphrases and translations of a question, and by a true and false pair."""
    language: str
    text: str
    country: str = ""
    variant: int = 0
    options: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    truth: str = ""
    topic: str = ""
    """Questions on one topic give each other away, so none is an example for another."""
    only: str = ""
    """The one protocol that uses this row, if the other must not."""
    order: str = ""
    """Samples take the first items in this order."""
    task: str = ""
    kind: str = ""
    stratum: str = ""
    """Samples take equally many items from each stratum of a task."""


class Request(NamedTuple):
    """A prompt, with all that is needed to send it and to judge the reply."""

    model: str
    protocol: str
    method: str
    shots: int
    wording: str
    task: str
    kind: str
    country: str
    language: str
    item: str
    variant: int
    truth: str
    text: str
    prompt: str
    examples: tuple[str, ...]
    """Solved examples: a prompt, its reply, the next prompt, and so on."""
    reply_start: str
    decoding: str
    """As JSON."""
    options: tuple[str, ...]
    """In the order and language shown. Empty where the model may name any country."""
    labels: tuple[str, ...]
    """What each option stands for, whatever the language."""
    answers: tuple[str, ...]
    """The labels that are right. In prediction the source's own word follows."""
    letters: tuple[str, ...]
    """The letters that stand for the options, if they have any."""
    normalise: str
    prior_prompt: str
    """The prompt without its item, if likelihoods are normalised by their prior."""


Row = TypeVar("Row", Item, Request)


def to_frame(rows: Iterable[Row], kind: type[Row]) -> pd.DataFrame:
    types = {name: hint for name, hint in get_type_hints(kind).items() if hint in (str, int)}
    return pd.DataFrame(list(rows), columns=list(kind._fields)).astype(types)


def from_frame(frame: pd.DataFrame, kind: type[Row]) -> list[Row]:
    columns: list[list[Any]] = [
        frame[name].tolist() if hint in (str, int) else list(map(tuple, frame[name]))
        for name, hint in get_type_hints(kind).items()
    ]
    return [kind(*values) for values in zip(*columns, strict=True)]


def ranked(items: Sequence[Item], protocol: str, limit: int | None) -> list[tuple[Item, int]]:
    """The protocol's items with their places in the sample. A higher limit only adds items."""
    usable = [item for item in items if item.only in ("", protocol)]
    strata = defaultdict(set)
    for item in usable:
        strata[item.task, item.stratum].add((item.order, item.item))
    ranks = {
        (stratum, name): rank
        for stratum, members in strata.items()
        for rank, (_, name) in enumerate(sorted(members))
    }
    placed = ((item, ranks[(item.task, item.stratum), item.item]) for item in usable)
    return [(item, rank) for item, rank in placed if limit is None or rank < limit]
