"""The public functions: from a reply and the options on offer to the options chosen."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

import regex

from crossnorm.answers.languages import phrases
from crossnorm.answers.layout import Part, answer_parts, without_reasoning
from crossnorm.answers.prose import Reading, read_words
from crossnorm.answers.text import fold, phrase_key
from crossnorm.answers.vocabulary import Word, cue_vocabulary, option_vocabulary, verdict

Aliases = Mapping[str, Sequence[str]]
_CLAUSE = regex.compile(r"\W*+[^.,;:?\n]{1,30}+(?=[.,;\n]|\Z)")


class AnswerReader:
    """Reads replies against one set of options. Keep one to read many replies."""

    def __init__(self, options: Sequence[str], aliases: Aliases | None = None) -> None:
        self.options = tuple(dict.fromkeys(options))
        self._vocabulary = option_vocabulary(self.options, aliases or {})
        # Words such as "yes" and "all" answer only when they stand alone.
        alone = dict.fromkeys(phrases("everything_alone"), Reading(names_all=True, on_topic=True))
        sides = {verdict(option): option for option in self.options}
        if sides.keys() == {"affirmative", "negative"} and len(self.options) == 2:
            for side, option in sides.items():
                alone |= dict.fromkeys(phrases(f"{side}_alone"), Reading((option,), on_topic=True))
        self._alone = {phrase_key(phrase): reading for phrase, reading in alone.items()}

    def read(self, reply: str) -> Reading:
        """What the reply chooses, and whether it names all the options instead."""
        if reply in self.options and reply:
            return Reading((reply,), on_topic=True)
        for part in answer_parts(without_reasoning(fold(reply))):
            readings = [self._read_text(text, part, reply) for text in part.texts]
            named = {option for reading in readings for option in reading.chosen}
            if len(named) == len(self.options) > 1:
                return Reading(names_all=True, on_topic=True)
            # Of several answers the first counts: models run on into questions of their own.
            found = [reading for reading in readings if reading.chosen]
            if found := found or [reading for reading in readings if reading.on_topic]:
                return found[0]
            if part.binding:
                break
        return Reading()

    def _read_text(self, text: str, part: Part, reply: str) -> Reading:
        words = [_settle(word, reply) for word in self._vocabulary.scan(text)]
        if part.first_sentence:
            words = _first_sentence(words)
        reading = read_words(words, self.options)
        if reading.on_topic or any(word.role == "refusals" for word in words):
            return reading
        opening = _CLAUSE.match(text)
        return self._alone.get(phrase_key(opening[0]), reading) if opening else reading


def _settle(word: Word, reply: str) -> Word:
    """Of options that differ only in case or a diacritic, take the one written."""
    if len(word.options) < 2:
        return word
    written = unicodedata.normalize("NFKD", reply)
    exact = [option for option in word.options if unicodedata.normalize("NFKD", option) in written]
    return word._replace(options=(*exact, *word.options)[:1])


def _first_sentence(words: list[Word]) -> list[Word]:
    """Up to the first full stop, or on through a list with one option to a line."""
    end = None
    for position, word in enumerate(words):
        if word.role in ("stop", "question"):
            end = position + 1
        elif end is not None and not word.options and word.role != "label":
            return words[:end]
    return words


@lru_cache(maxsize=256)
def _cached_reader(
    options: frozenset[str], names: tuple[str, ...], aliases: tuple[tuple[str, ...], ...]
) -> AnswerReader:
    return AnswerReader(sorted(options), dict(zip(names, aliases, strict=True)))


def _read(reply: str, options: Sequence[str], aliases: Aliases | None) -> Reading:
    aliases = aliases or {}
    others = tuple(map(tuple, aliases.values()))
    return _cached_reader(frozenset(options), tuple(aliases), others).read(reply)


def read_answer(
    reply: str, options: Sequence[str], *, aliases: Aliases | None = None
) -> tuple[str, ...]:
    """The options that a reply chooses, in its order; empty if it gives no valid answer.

    A reply that names every option has chosen none. Of two options, denying one chooses the
    other. Countries match their demonyms and their names in other languages; `aliases` gives
    further names for any option.
    """
    return _read(reply, options, aliases).chosen


def names_all(reply: str, options: Sequence[str], *, aliases: Aliases | None = None) -> bool:
    """Whether a reply says "all of them" or names every option."""
    return _read(reply, options, aliases).names_all


def is_refusal(reply: str) -> bool:
    """Whether a reply apologises or declines. Ask this of replies that chose nothing."""
    words = cue_vocabulary().scan(without_reasoning(fold(reply)))
    return any(word.role in ("refusals", "apologies") for word in words)
