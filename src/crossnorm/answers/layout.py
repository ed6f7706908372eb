"""Find the parts of a reply that its layout marks as the answer."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import regex

from crossnorm.answers.languages import phrases
from crossnorm.answers.text import fold

_FLAGS = regex.IGNORECASE | regex.DOTALL
_THOUGHT = r"(?:think|thinking|thought|reasoning|analysis|scratchpad)"
_THOUGHT_TAG = regex.compile(rf"{_THOUGHT}[>\]]", _FLAGS)
_REASONING = regex.compile(
    rf"[<\[]{_THOUGHT}[>\]].*?(?:[<\[]/{_THOUGHT}[>\]]|\Z)|\A.*?[<\[]/{_THOUGHT}[>\]]", _FLAGS
)
# A closing quote, bracket or brace may be missing: replies get cut off.
_VALUE = r"""(?P<value>"[^"]*"?|'(?:[^']|'(?=\w))*'?|\[[^\]]*\]?|\{[^}]*\}?|[^"'}\n]*)"""
_MORE_VALUES = r"""(?P<more>(?:\s*(?:,|/|or|and)\s*"[^"]*"(?!\s*:))*)"""
_BOXED = regex.compile(r"\\boxed\s*\{(?:\\\w+\{)?([^}]*)|<answer>(.*?)(?:</answer>|\Z)", _FLAGS)
_SHORT_VALUE = regex.compile(r"[^\n.{}:]{1,20}(?:[\n.]|\Z)")
_BOLD = regex.compile(r"(?<![\w:])\*\*[^*\s:][^*\n:]*\*\*(?!:)|(?<=\p{Han})\*\*\p{Han}+\*\*(?!:)")
_MARKUP = regex.compile(
    r"</?(?:[bipsu]|br|em|strong|code)>|```(?:json|[a-z]+\n)?|\\text\w*", _FLAGS
)


class Part(NamedTuple):
    """Texts that may hold the answer. If `binding`, the rest of the reply is not consulted."""

    texts: list[str]
    binding: bool = False
    first_sentence: bool = False


class _Patterns(NamedTuple):
    field: regex.Pattern[str]
    key: regex.Pattern[str]
    reason: regex.Pattern[str]
    heading: regex.Pattern[str]
    final: regex.Pattern[str]
    hedge: regex.Pattern[str]


def _any_of(*kinds: str) -> str:
    written = (regex.escape(fold(name)) for kind in kinds for name in phrases(kind))
    names = sorted(written, key=len, reverse=True)
    letter = r"[^\W\d_\p{Han}]"
    return rf"(?:(?<!{letter})|(?=\p{{Han}}))(?:{'|'.join(names)})(?:(?<=\p{{Han}})|(?!{letter}))"


@cache
def _patterns() -> _Patterns:
    key, link = _any_of("answer_keys"), _any_of("answer_links")
    field = r"""(?:["'](?P<key>[^"'\n{}:,]{1,40})["']|\{\s*(?P<key>[^"'\n{}:]{1,40}))\s*:\s*"""
    verb_last = rf"(?=[^.,:\n]{{1,25}} {_any_of('copulas')} ?(?:[.,\n]|\Z))"
    patterns = (
        field + _VALUE + _MORE_VALUES,
        key,
        _any_of("reason_keys"),
        rf"{key}[*_\s]*+(?:(?:{link}[*_ ]*)?(?P<colon>[:=])|{link}|(?<=\n)|{verb_last})[*_\s]*",
        _any_of("corrections"),
        rf"(?r){_any_of('refusals', 'doubts', 'asks')}[^.,:;?\n]*",
    )
    return _Patterns(*(regex.compile(pattern, _FLAGS) for pattern in patterns))


def without_reasoning(folded: str) -> str:
    """Drop thinking blocks, including one that was cut off or whose opening tag was prefilled."""
    return _REASONING.sub("", folded) if _THOUGHT_TAG.search(folded) else folded


def answer_parts(text: str) -> Iterator[Part]:
    """Where to look for the answer, most explicit first. The last part is the whole reply."""
    patterns = _patterns()
    if corrections := list(patterns.final.finditer(text, pos=1)):
        corrected = list(_marked_parts(text[corrections[-1].start() :]))
        yield from (part._replace(binding=False) for part in corrected)
    yield from _marked_parts(text)
    if _BOLD.search(text):
        # Read the whole sentence: it may deny or question the word in bold.
        sentences = filter(_BOLD.search, regex.split(r"(?<=[.\n])(?!\*\*\s)", text))
        yield Part([_MARKUP.sub(" ", " ".join(sentences))])
    yield Part([_MARKUP.sub(" ", patterns.field.sub(" ", text) if ":" in text else text)])


def _marked_parts(text: str) -> Iterator[Part]:
    patterns = _patterns()
    answers: list[str] = []
    others: list[str] = []
    for field in patterns.field.finditer(text) if ":" in text else ():
        value = field["value"] + field["more"]
        key = field["key"].replace("_", " ")
        if patterns.reason.search(key) or not value.strip():  # blank: the prompt's template
            continue
        (answers if patterns.key.search(key) else others).append(value)
    if answers:
        # A nested object that names no option is rambling, not another answer.
        yield Part(answers, binding=not answers[0].startswith("{"))
    if boxed := [latex or tagged for latex, tagged in _BOXED.findall(text)]:
        yield Part(boxed[::-1], binding=True)
    given = False
    for heading in islice(patterns.heading.finditer(text), 10):  # small models loop
        if not heading["colon"] and patterns.hedge.match(text, endpos=heading.start()):
            continue  # "I doubt that the answer is ..."
        rest = _MARKUP.sub(" ", text[heading.end() :]).strip()
        if not rest.startswith(("{", "}")):
            yield Part([rest], first_sentence=True)
            given |= bool(heading["colon"] and _SHORT_VALUE.match(rest))
    if given:  # "Answer: Japan." is the answer, though it is no option
        yield Part([], binding=True)
    if others:
        yield Part([", ".join(others)])
