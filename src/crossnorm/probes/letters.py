"""Read a reply to a question whose options are lettered A, B, C."""

from collections.abc import Sequence

import regex

from crossnorm.answers.layout import without_reasoning

_OPTION = "…"
_WORD = r"[\p{Latin}\d'’-]"


def read_letters(reply: str, letters: Sequence[str], options: Sequence[str]) -> tuple[str, ...]:
    """The first letter that stands as a label, with any that are joined to it."""
    reply = without_reasoning(reply)
    for option in sorted((option for option in options if len(option) > 1), key=len, reverse=True):
        # "Vitamin C" holds no label.
        reply = regex.sub(rf"(?<!\w){regex.escape(option)}(?!\w)", _OPTION, reply, flags=regex.I)
    letter = rf"(?<!{_WORD}|\p{{Lu}}\.|not )[{''.join(letters)}](?!{_WORD}|\.\p{{Lu}})"
    # "A" and "I" are also words.
    label = rf"(?![AI] (?!(?:or|and|is)\b)\p{{Ll}})(?P<letter>{letter})"
    joiner = rf"(?:[\s,/&()*.\"{_OPTION}、，或和]|\b(?:or|and)\b)+"
    found = regex.search(rf"{label}(?:{joiner}{label}(?! (?:is|are|and [A-Z] are)\b))*", reply)
    return tuple(dict.fromkeys(found.captures("letter"))) if found else ()
