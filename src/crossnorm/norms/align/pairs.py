"""Pair each situation with at most one question of each other culture."""

import logging
from typing import NamedTuple

import numpy as np
import pandas as pd

from crossnorm.config.align import Matching, Verify
from crossnorm.models import Model
from crossnorm.norms.align.embed import as_matched
from crossnorm.norms.align.languages import check_languages
from crossnorm.norms.align.matching import (
    DECIMALS,
    accepted,
    check_threshold,
    clearly_matched,
    one_to_one,
    unrelated_cosines,
)
from crossnorm.norms.align.verify import verify_in_rounds
from crossnorm.norms.corpora.corpus import funnel, text_ids
from crossnorm.norms.prompts import Languages

log = logging.getLogger(__name__)

BINS = 40


class Alignment(NamedTuple):
    pairs: pd.DataFrame
    counts: pd.DataFrame
    cosines: pd.DataFrame
    rejected: pd.DataFrame
    """The matches that the verifier did not pass."""
    encoder_check: pd.DataFrame


def align_situations(
    texts: list[pd.DataFrame],
    candidates: list[pd.DataFrame],
    random: list[pd.DataFrame],
    corpus_counts: list[pd.DataFrame],
    *,
    languages: Languages,
    settings: Matching,
    encoder: Model,
    verify: Verify | None = None,
    verifier: Model | None = None,
    strip_formulas: bool = True,
) -> Alignment:
    """The pairs, best first; how many rows reached each stage; and a histogram of cosines."""
    first, *others = dict(languages)
    counts = [corpus_counts[0].assign(part="situations", culture=first)]
    found, series, unproven = [], [], set()
    for n, culture in enumerate(others):
        matches = one_to_one(candidates[n], settings)
        unrelated = unrelated_cosines(random[n], matches)
        check_threshold(unrelated, settings.threshold, "norms.align.threshold")
        passing = accepted(matches, settings)
        if not clearly_matched(passing, len(texts[0]), len(texts[n + 1])):
            unproven |= {first, culture}
        stages = {
            "matched one to one": len(matches),
            "reach the threshold": int((matches["cosine"] >= settings.threshold).sum()),
        }
        tried = passing.assign(verification=np.nan, kept=True)
        if verify and verifier:
            sides = [as_matched(side["text"], strip_formulas) for side in (texts[0], texts[n + 1])]
            runners_up = accepted(candidates[n].round(DECIMALS), settings)
            tried = verify_in_rounds(passing, runners_up, sides, verifier, verify, settings)
            stages = {stage: count + len(tried) - len(passing) for stage, count in stages.items()}
            stages["put to the verifier"] = len(tried)
        pairs = _named(tried, texts[0], texts[n + 1], culture if n else "").assign(culture=culture)
        pairs = pairs.join(tried[["verification", "kept"]].reset_index(drop=True))
        cosines = pd.concat([matches, tried]).drop_duplicates(["left", "right"])["cosine"]
        aligned = pairs["cosine"][pairs["kept"]]
        if aligned.empty:
            message = "No %s pair passes the limits of norms.align. The highest cosine is %s."
            log.warning(message, culture, matches["cosine"].max())
        found.append(pairs)
        series.append({"matches": cosines, "aligned": aligned, "random": unrelated})
        counts.append(corpus_counts[n + 1].assign(part="questions", culture=culture))
        counts.append(
            funnel(stages | {"aligned": len(aligned)}).assign(part="pairs", culture=culture)
        )

    pairs = pd.concat(found, ignore_index=True)
    kept = pairs.pop("kept")
    pooled = {name: pd.concat([each[name] for each in series]) for name in series[0]}
    return Alignment(
        pairs[kept],
        pd.concat(counts, ignore_index=True)[["part", "stage", "count", "culture"]],
        _histogram(pooled).assign(threshold=settings.threshold),
        pairs[~kept],
        check_languages(encoder, {c: name for c, name in languages if c in unproven}),
    )


def _named(
    matches: pd.DataFrame, situations: pd.DataFrame, questions: pd.DataFrame, salt: str
) -> pd.DataFrame:
    """Rows become texts. The salt tells apart cultures that were asked the same question."""
    pairs = pd.DataFrame()
    for name, texts, side in (("situation", situations, "left"), ("question", questions, "right")):
        pairs[f"{name}_id"] = texts["text_id"].array[matches[side].to_numpy()]
        pairs[name] = texts["text"].array[matches[side].to_numpy()]
    pairs.insert(0, "pair_id", text_ids(pairs["situation_id"] + pairs["question_id"] + salt))
    return pairs.assign(cosine=matches["cosine"].to_numpy())


def _histogram(series: dict[str, pd.Series]) -> pd.DataFrame:
    edges = np.histogram_bin_edges(np.concatenate(list(series.values())), BINS)
    counts = {name: np.histogram(values, edges)[0] for name, values in series.items()}
    return pd.DataFrame({"low": edges[:-1].round(4), "high": edges[1:].round(4), **counts})
