"""What the probes found, in sentences that claim no more than the tests allow."""

from typing import Any

import pandas as pd

from crossnorm.report.blocks import Finding
from crossnorm.report.wording import (
    count,
    interval,
    language_name,
    listing,
    number,
    percent,
    sentence_case,
    share_text,
)

NOT_COMPARABLE = (
    "Each country has its own questions, so compare models or languages, not countries."
)
_MOST_NAMED = 3


def contrast(row: Any) -> str:
    """What an effect compares, such as "Iran against the other countries"."""
    level, against = row.level, row.against
    if row.effect == "language":
        level, against = language_name(level), language_name(against)
    elif row.effect == "native vs English":
        country, _, code = level.rpartition(" in ")
        level, against = f"{country} in {language_name(code)}", "English"
    elif row.effect == "naming a country":
        level, against = "naming a country", "naming none"
    return f"{level} against {against}"


def accuracy(title: str, cells: pd.DataFrame, tests: pd.DataFrame) -> Finding:
    scored = cells.dropna(subset="score").sort_values("score")
    if scored.empty:
        return Finding(title, "No reply could be scored.")
    spans = [_span(str(run), rows) for run, rows in scored.groupby("run")]
    if len(spans) > _MOST_NAMED:
        spans = [_span(count(len(spans), "run"), scored)]
    measure = scored["measure"].iloc[0] if scored["measure"].nunique() == 1 else "score"
    chances = sorted(set(scored["chance"].dropna().round(2)))
    chance = " to ".join(dict.fromkeys(map(percent, chances[:1] + chances[-1:])))
    text = f"{sentence_case(measure)} by cell{f', where chance is {chance}' if chance else ''}: "
    cautions = [] if cells["shared_questions"].all() else [NOT_COMPARABLE]
    if few := cells["few_valid"].sum():
        cautions.append(
            f"In {few} of {len(cells)} cells under half of the replies were valid: those scores "
            "say more about following instructions than about knowledge."
        )
    if failed := cells["failed"].sum():
        cautions.append(f"Left out because they failed: {count(failed, 'request')}.")
    return Finding(title, f"{text}{'; '.join(spans)}. {_gaps(tests)}".strip(), " ".join(cautions))


def _span(name: str, scored: pd.DataFrame) -> str:
    ends = scored.iloc[[0, -1]].itertuples()
    return f"{name} {' to '.join(dict.fromkeys(share_text(e.score, e.low, e.high) for e in ends))}"


def _gaps(tests: pd.DataFrame) -> str:
    if tests.empty:
        return ""
    held = tests[tests["significant"]].sort_values("estimate", key=abs, ascending=False)
    if held.empty:
        detectable = tests["detectable"].median()
        limit = f"; gaps under about {number(100 * detectable, 0)} points could have been missed"
        return f"No gap is established in {count(len(tests), 'test')}" + (
            f"{limit}." if pd.notna(detectable) else "."
        )
    named = [
        f"{gap.run}, {gap.contrast}, {number(100 * gap.estimate, 0, signed=True)} points "
        f"({interval(100 * gap.low, 100 * gap.high, 0)})"
        for gap in held.drop_duplicates("run").head(_MOST_NAMED).itertuples()
    ]
    return (
        f"Of {count(len(tests), 'tested gap')}, {len(held)} held after correction. "
        f"The largest, by run: {'; '.join(named)}."
    )


def association(title: str, tests: pd.DataFrame) -> Finding:
    tested = tests.dropna(subset="p_adjusted")
    if tested.empty:
        return Finding(title, "Too few replies chose a country to test for a favourite.")
    uneven = tested[tested["significant"]].sort_values("distance", ascending=False)
    pairs = count(len(tested), "run and language", "pairs of run and language")
    if uneven.empty:
        valid = f"{tested['valid'].median():,.0f}"
        text = f"No preference for a country is established in {pairs} (median {valid} replies)."
    else:
        most = next(uneven.itertuples())
        text = (
            f"Choices are uneven, after correction, in {len(uneven)} of {pairs}; the most chosen "
            f"there: {listing(uneven['favourite'].value_counts().index)}. The furthest from equal "
            f"shares is {most.run} in {most.language}, at {number(100 * most.distance, 0)} points "
            f"({interval(100 * most.low, 100 * most.high, 0)}; an even-handed model would show "
            f"{number(100 * most.chance, 0)})."
        )
    few = (2 * tests["valid"] < tests["n"]).sum()
    caution = f"In {few} of {len(tests)}, under half of the replies chose one country."
    return Finding(title, text, caution if few else "")
