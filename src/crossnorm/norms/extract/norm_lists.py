"""Read the norms that a reply lists: as a list, as JSON or as bare sentences."""

import re
from typing import Any

from crossnorm.norms.asking import json_in

_ITEM = re.compile(
    r"(\s*)(?:\*\*|#+ )?(?:[-*+•–—·●]\s|[-•](?=[A-Z]|[^\x00-\x7f])|\(?\d+[.)](?!\d)|\d+[、．]"
    r"|(?:RoT|Norm|Rule) ?\d*:)(.*)",
    re.IGNORECASE,
)
_NEXT_QUESTION = re.compile(r"^\W*Question:", re.MULTILINE)
_SUBJECT = r"(?:norms?|rules?[ -]of[ -]thumb)"
_NONE = re.compile(
    rf"[\W_]*(?:none\b(?! of (?!the (?:answer|text|statements)))|n/a\b"
    rf"|(?:there (?:are|is) |i (?:found|see) )?no (?:\w+,? ){{0,3}}{_SUBJECT}"
    rf"|(?:the|this) (?:\w+ )?(?:answer|text|response)\b.*(?:\bno|\bnot|n['’]t)\b.*\b{_SUBJECT}"
    r"|(?:无|没有|没有.{0,12}规范|.{0,12}[没未不].{0,12}社会规范.{0,6})[。.]?$)",
    re.IGNORECASE,
)
# What a model says about a norm or about its list.
_REMARK = re.compile(
    r"\W*(?:(?:note|source|quote|evidence|explanation|reason(?:ing)?|rationale|context|question"
    r"|answer)s?\W*:|(?:this|these|the (?:answer|author|text)) (?:\w+ )?(?:reflect|show|suggest"
    r"|impl[yi]|come|mean|say|state|mention|is based|are based|is derived|are derived)"
    r"|i\b|here (?:is|are)\b|let me\b|sorry\b|as an ai\b)",
    re.IGNORECASE,
)
# What a model says about the people in an answer. "The speaker should be heard" is a norm.
_REPORT = re.compile(
    r"the (?:speaker|user|person|asker|poster|commenter|respondent|op) (?!(?:who|that|you)\b)"
    r"(?!.*\b(?:should|must|ought|has to|needs to|the right|expected|supposed|allowed))",
    re.IGNORECASE,
)
_JUDGEMENT = re.compile(
    r"^(?:it(?: is|['’]s)\b(?! (?:not )?(?:unclear|clear|hard|difficult|(?:im)?possible)\b)"
    r"(?: \w+){1,5} (?:to|for|when)\b|don['’]t\b|do not\b|never\b|always\b)"
    r"|\b(?:should|must|ought|(?:is|are) (?:not )?(?:rude|wrong|good|bad|okay|polite|impolite"
    r"|expected|acceptable|unacceptable))(?:n['’]t)?\b|应该|应当|不该|不要|必须|是不[对礼]",
    re.IGNORECASE,
)
_TITLE = re.compile(r"\s*\*\*([^*]+?)(?:[:：]\*\*|\*\*\s*[:：–—-])\s*(\S.*)")


def read_norms(reply: str) -> list[str] | None:
    """The distinct norms that a reply lists; none if it says so; None if it is unreadable."""
    # A base model goes on to make up the next example.
    reply = _NEXT_QUESTION.split(reply)[0]
    listed = _from_json(json_in(reply))
    lines = [_plain(line) for line in reply.splitlines()]
    items = _list_items(reply) if listed is None else list(map(_plain, listed))
    if _NONE.match(reply) and not _ITEM.match(reply):
        # What follows "None" gives its reasons, unless the model goes on to list norms after all.
        items = list(filter(_JUDGEMENT.search, items))
    elif listed is None and not items and not re.search(r'[{\[]\s*"', reply):
        # With no list, only a sentence that judges an action is told apart from chatter.
        items = list(filter(_JUDGEMENT.search, lines))
    norms: dict[str, str] = {}
    for item in filter(_is_norm, items):
        norms.setdefault(bare(item), item)
    says_none = listed == [] or any(map(_NONE.match, [*lines, *items]))
    return list(norms.values()) if norms or says_none else None


def bare(text: str) -> str:
    """Only the letters and digits, by which two wordings count as one."""
    return re.sub(r"[\W_]", "", text.casefold())


def _from_json(value: Any) -> list[str] | None:
    if isinstance(value, dict):
        named = [item for key, item in value.items() if re.search("norm|rule|rot", key, re.I)]
        if not named:
            return None
        value = named[0] if isinstance(named[0], list) else named[:1]
    if not isinstance(value, list):
        return None
    found = []
    for item in value:
        if isinstance(item, dict):
            found += _from_json(item) or _from_json([item.get("text")]) or [""]
        elif item is not None:
            found.append(item if isinstance(item, str) else "")
    return found


def _list_items(reply: str) -> list[str]:
    """The outermost items. Those below a norm are remarks on it, and those below a title, norms."""
    items, depth_of_norm = [], None
    for line in reply.splitlines():
        if not (match := _ITEM.match(line)):
            continue
        # A bullet under a number is below it even if it is not indented.
        depth = len(match[1].expandtabs(4)) // 2, not re.match(r"\W*\d", line)
        if depth_of_norm is not None and depth > depth_of_norm:
            continue
        item = _plain(match[2])
        emphasised = match[2].strip().endswith("**") and not re.search(r"[.!。]$", item)
        is_title = item.endswith((":", "：")) or (emphasised and not _JUDGEMENT.search(item))
        depth_of_norm = None if is_title or not _is_norm(item) else depth
        items += [] if is_title else [item]
    return items


def _plain(item: str) -> str:
    """An item without its markup, its title, or a remark that follows its sentence."""
    if titled := _TITLE.fullmatch(item):
        item = titled[1] if _JUDGEMENT.match(titled[1]) and " to " in titled[1] else titled[2]
    item = re.sub(r"^\s*\*\*([^*]+[.!])\*\*\s.*", r"\1", item)
    item = re.sub(r"(?<=[.!])\s+\*?\([^()]*\)\*?$", "", " ".join(item.replace("**", "").split()))
    return re.sub(r'^(?:"([^"]*)",?|“([^“”]*)”|\*([^*]*)\*)$', r"\1\2\3", item)


def _is_norm(item: str) -> bool:
    is_sentence = " " in item or (not item.isascii() and len(bare(item)) > 3)
    unfinished = item.endswith((":", "："))
    return bool(is_sentence and bare(item)) and not (
        unfinished or _NONE.match(item) or _REMARK.match(item) or _REPORT.match(item)
    )
