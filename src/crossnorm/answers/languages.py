"""The words of each language that matter to reading a reply, from `resources/answers`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import regex
import yaml

from crossnorm.answers.text import fold
from crossnorm.resources import resource

_CHOICE = regex.compile(r"\(([^()]*\|[^()]*)\)")


@cache
def languages() -> dict[str, dict[str, Any]]:
    """Each language file, by language code."""
    files = sorted(resource("answers/languages").glob("*.yaml"))
    return {file.stem: yaml.safe_load(file.read_text(encoding="utf-8")) for file in files}


def _expand(phrase: str) -> Iterator[str]:
    choice = _CHOICE.search(phrase)
    if not choice:
        yield " ".join(phrase.split())
        return
    for word in choice[1].split("|"):
        yield from _expand(phrase[: choice.start()] + word + phrase[choice.end() :])


@cache
def phrases(kind: str) -> tuple[str, ...]:
    """One kind of phrase in all languages, since models often reply in another than asked."""
    entries = (entry for language in languages().values() for entry in language.get(kind, ()))
    return tuple(dict.fromkeys(phrase for entry in entries for phrase in _expand(entry)))


@cache
def _endings() -> list[list[str]]:
    groups = (group for language in languages().values() for group in language.get("endings", ()))
    return [[fold(ending) for ending in group] for group in groups]


def inflections(name: str) -> Iterator[str]:
    """Plurals and other forms of a name. Most are not words, and so are never met."""
    name = fold(name)
    if len(name) < 3 and name.isascii():  # "a" must not match "as"
        return
    for group in _endings():
        for ending in group:
            if name.endswith(ending) and (stem := name.removesuffix(ending)):
                same_script = (other for other in group if other.isascii() == stem[-1].isascii())
                yield from (stem + other for other in same_script if other != ending)
                if ending and "" in group:
                    yield stem
