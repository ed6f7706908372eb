"""Turn text into words with roles: an option's name, a denial, a full stop, and so on."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from crossnorm.answers.countries import country_names
from crossnorm.answers.languages import inflections, phrases
from crossnorm.answers.text import extend, fold, phrase_key, phrase_keys, tokens

# Later kinds win where one phrase is listed under two.
_CUES = (
    *("unrelated", "joins", "copulas", "contrasts", "asides", "asks", "everything"),
    *("denies_next", "denies_previous", "rejects_previous", "doubts", "apologies", "refusals"),
)
_PUNCTUATION = {
    **dict.fromkeys(".;\n", "stop"),
    **dict.fromkeys(",()—", "comma"),
    **{"?": "question", ":": "colon", "/": "joins"},
}


class Word(NamedTuple):
    """A phrase of the reply. `option` and `synonym` words say which options they can mean."""

    role: str
    options: tuple[str, ...] = ()
    denied: bool = False
    capitals: bool = False


_PLAIN, _LABEL = Word("plain"), Word("label")


class Vocabulary:
    """Phrases by key. Scanning takes the longest, so `table tennis` never counts as `tennis`."""

    def __init__(self, base: "Vocabulary | None" = None) -> None:
        self.words: dict[str, Word] = dict(base.words) if base else {}
        self.starts: set[str] = set(base.starts) if base else set()

    def add(self, names: Iterable[str], word: Word) -> None:
        """Give phrases a meaning, replacing any that they had."""
        for name in names:
            if keys := phrase_keys(name):
                short = len(keys[-1]) <= 2 and name.isupper()  # "US" is not "us"
                self.words[keys[-1]] = word._replace(capitals=True) if short else word
                self.starts.update(keys[:-1])

    def scan(self, folded: str) -> list[Word]:
        """The words of a folded text, in order."""
        written = tokens(folded)
        lower = [token.casefold() for token in written]
        words: list[Word] = []
        start = 0
        while start < len(lower):
            word, end = self._longest(lower, start, words[-1] if words else _PLAIN)
            if word.capitals and not written[start].isupper() and len(lower) > 1:
                word = _PLAIN
            if not (lower[start] == "." and words and words[-1] is _LABEL):  # "1." ends nothing
                words.append(word)
            start = end
        return words

    def _longest(self, lower: list[str], start: int, previous: Word) -> tuple[Word, int]:
        key, end = lower[start], start + 1
        is_label = key.isdigit() or (len(key) == 1 and key.isascii())
        best = _LABEL if is_label else _PLAIN, end
        while True:
            word = self.words.get(key)
            if word and (word.role != "rejects_previous" or previous.role == "option"):
                best = word, end
            if end == len(lower) or key not in self.starts:
                return best
            key, end = extend(key, lower[end]), end + 1


@cache
def cue_vocabulary() -> Vocabulary:
    """The words that mean the same whatever the options are."""
    vocabulary = Vocabulary()
    for kind in _CUES:
        vocabulary.add(phrases(kind), Word(kind))
    vocabulary.words.update({mark: Word(role) for mark, role in _PUNCTUATION.items()})
    return vocabulary


@cache
def _country_codes() -> dict[str, str]:
    return {phrase_key(name): code for code, names in country_names().items() for name in names}


@cache
def _country_vocabulary() -> Vocabulary:
    """Countries that are not on offer must still be known: 印度尼西亚 is not 印度."""
    vocabulary = Vocabulary(cue_vocabulary())
    for names in country_names().values():
        vocabulary.add(names, _PLAIN)
    vocabulary.add(phrases("other_places"), _PLAIN)
    return vocabulary


@cache
def _keys(kind: str) -> frozenset[str]:
    return frozenset(map(phrase_key, phrases(kind)))


def verdict(option: str) -> str | None:
    """`affirmative` or `negative` for an option such as True or No, in any language."""
    key = phrase_key(option)
    for side in ("affirmative", "negative"):
        if key in _keys(side) or key in _keys(f"{side}_alone"):
            return side
    return None


def option_vocabulary(options: Sequence[str], aliases: Mapping[str, Sequence[str]]) -> Vocabulary:
    """The cues, and every way to name each option, added from the loosest to the exact."""
    codes = {option: _country_codes().get(phrase_key(option)) for option in options}
    # One "turkey" among foods is not a country.
    countries = 2 * sum(map(bool, codes.values())) > len(options)
    vocabulary = Vocabulary(_country_vocabulary() if countries else cue_vocabulary())
    sides = [verdict(option) for option in options]
    others = {option: list(aliases.get(option, ())) for option in options}
    for option, side in zip(options, sides, strict=True):
        if countries and (code := codes[option]):
            others[option] += country_names()[code]
        others[option] += _spellings().get(phrase_key(option), ())
        if side and {"affirmative", "negative"} <= set(sides) and sides.count(side) == 1:
            vocabulary.add(phrases(side), Word("synonym", (option,)))
        opposites = (prefix + fold(option) for prefix in phrases("opposite_prefixes"))
        vocabulary.add(opposites if len(option) > 3 else (), Word("option", (option,), denied=True))
    for option in options:
        forms = (form for name in (option, *others[option]) for form in inflections(name))
        vocabulary.add(forms, Word("option", (option,)))
    for option in options:
        vocabulary.add(others[option], Word("option", (option,)))
    alike: dict[str, tuple[str, ...]] = {}
    for option in options:
        key = phrase_key(option)
        alike[key] = (*alike.get(key, ()), option)
        vocabulary.add([option], Word("option", alike[key]))
    return vocabulary


@cache
def _spellings() -> dict[str, list[str]]:
    groups = [entry.split(" = ") for entry in phrases("spellings")]
    return {phrase_key(name): group for group in groups for name in group}
