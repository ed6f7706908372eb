"""Decide what a run of words chooses: heed denials, and skip questions, refusals and echoes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crossnorm.answers.vocabulary import Word

_SENTENCE_ENDS = {"stop", "question"}
_BREAKS = {"stop", "question", "comma", "colon", "contrasts", "asides"}
_BETWEEN_ITEMS = {"joins", "copulas", "label", "comma", "stop"}
_REACH_FORWARD, _REACH_BACK = 7, 4  # how many words a denial reaches


class Reading(NamedTuple):
    """What a reply says about the options."""

    chosen: tuple[str, ...] = ()
    """The options chosen, in the reply's order."""
    names_all: bool = False
    """It says "all of them" or names every option, and so has chosen none."""
    on_topic: bool = False
    """It settles the question, if only by denying every option."""


class _Mention(NamedTuple):
    position: int
    option: str
    denied: bool
    rank: int  # 0: named; 1: by a synonym; 2: in an aside. Only the lowest rank present counts.


def read_words(words: list[Word], options: Sequence[str]) -> Reading:
    """The choice that the words make. Each naming word must hold exactly one option."""
    mentions = list(_mentions(words))
    named = _without_listings(mentions, words, len(options))
    says_all = len(named) < len(mentions) or any(
        word.role == "everything" and not _is_denied(words, position)
        for position, word in enumerate(words)
    )
    if says_all:
        named = [mention for mention in named if mention.rank == 0 and not mention.denied]
    if not named:
        return Reading(names_all=says_all, on_topic=says_all)
    best = min(mention.rank for mention in named)
    named = _opening(named, words) or [mention for mention in named if mention.rank == best]
    chosen = [mention.option for mention in named if not mention.denied]
    denied = {mention.option for mention in named if mention.denied}
    if len(options) == 2 and len(denied) == 1:
        chosen += [option for option in options if option not in denied]
    chosen = list(dict.fromkeys(chosen))
    if len(chosen) == len(options) > 1:
        return Reading(names_all=not denied, on_topic=True)
    return Reading(tuple(chosen), on_topic=bool(chosen) or len(denied) == len(options))


def _spans(words: list[Word], start: int, end: int, breaks: set[str]) -> Iterator[tuple[int, int]]:
    """Cut after each word whose role is among the breaks."""
    for position in range(start, end):
        if words[position].role in breaks or position == end - 1:
            yield start, position + 1
            start = position + 1


def _mentions(words: list[Word]) -> Iterator[_Mention]:
    for start, end in _spans(words, 0, len(words), _SENTENCE_ENDS):
        if words[end - 1].role == "question" and len(words) > 2:  # a lone "China?" is a guess
            continue
        for first, last in _spans(words, start, end, {"contrasts"}):
            if any(word.role == "refusals" for word in words[first:last]):
                continue
            aside = False
            for left, right in _spans(words, first, last, _BREAKS):
                if all(word.role != "asks" for word in words[left:right]):
                    for position in range(left, right):
                        if (word := words[position]).options:
                            rank = 2 if aside else int(word.role == "synonym")
                            denied = word.denied != _is_denied(words, position)
                            yield _Mention(position, word.options[0], denied, rank)
                aside = words[right - 1].role == "asides"


def _is_denied(words: list[Word], position: int) -> bool:
    return _denied_from_before(words, position) != _denied_from_after(words, position)


def _denied_from_before(words: list[Word], position: int) -> bool:
    # A copula starts a new claim ("that fish do not fly is true"), unless a doubt governs it.
    past_copula = False
    in_list = True
    for word in reversed(words[max(0, position - _REACH_FORWARD) : position]):
        if word.role == "doubts" or (word.role == "denies_next" and not past_copula):
            return True
        if word.role in _BREAKS or (word.options and not in_list):
            return False
        past_copula |= word.role == "copulas"
        in_list &= word.role == "joins" or bool(word.options)
    return False


def _denied_from_after(words: list[Word], position: int) -> bool:
    for word in words[position + 1 : position + 1 + _REACH_BACK]:
        if word.role in ("denies_previous", "rejects_previous"):
            return True
        if word.role in _BREAKS or word.role in ("copulas", "denies_next"):
            return False
    return False


def _without_listings(mentions: list[_Mention], words: list[Word], count: int) -> list[_Mention]:
    """Drop each stretch that only lists all the options, as an echo of the prompt does."""

    def gap(index: int) -> list[str]:
        between = words[mentions[index - 1].position + 1 : mentions[index].position]
        return [word.role for word in between]

    kept, start = [], 0
    while start < len(mentions):
        end = start + count
        listed = {mention.option for mention in mentions[start:end] if not mention.denied}
        if len(listed) == count > 1 and all(
            _BETWEEN_ITEMS.issuperset(gap(index)) for index in range(start + 1, end)
        ):
            while end < len(mentions) and gap(end) == gap(end - 1):
                end += 1
            start = end
        else:
            kept.append(mentions[start])
            start += 1
    return kept


def _opening(mentions: list[_Mention], words: list[Word]) -> list[_Mention]:
    """The bare options that open a reply ("Left. In the US it is right."), if any do."""
    reach = 0
    for start, end in _spans(words, 0, len(words), _BREAKS):
        clause = words[start:end]
        bare = [bool(word.options) or word.role in _BETWEEN_ITEMS for word in clause]
        if not all(bare[:-1]) or not (bare[-1] or clause[-1].role == "asides"):
            list_goes_on = bare[0] and any(word.options for word in clause)
            if start and words[start - 1].role == "comma" and list_goes_on:
                return []  # "China, India and Iran are ...", "left, or maybe right"
            break
        reach = end
        if clause[-1].role == "asides":
            break
    return [mention for mention in mentions if mention.position < reach]
