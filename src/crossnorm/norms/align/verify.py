"""A second model's score for whether two matched texts are the same situation."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from crossnorm.config.align import Matching, Verify
from crossnorm.models import Model
from crossnorm.norms.align.matching import one_to_one
from crossnorm.norms.asking import report_failures, yes_or_no
from crossnorm.norms.prompts import load_template

_PLAIN = str.maketrans({"’": "'", "‘": "'", "¿": "", "¡": ""})


def verify_in_rounds(
    matches: pd.DataFrame,
    candidates: pd.DataFrame,
    sides: Sequence[Sequence[str]],
    model: Model,
    verify: Verify,
    matching: Matching,
) -> pd.DataFrame:
    """Every match that was tried, best first, with its `verification` and whether it is `kept`.

    After each round, the texts that are still free are matched again among the `candidates`.
    """
    tried, ends = matches[:0], ["left", "right"]
    for _ in range(verify.tries):
        tried = pd.concat([tried, matches], ignore_index=True)
        # Earlier rounds come from the store. A few failures alone would look like a broken judge.
        left, right = ([sides[n][row] for row in tried[end]] for n, end in enumerate(ends))
        tried["verification"] = verify_matches(left, right, model, verify)
        tried["kept"] = tried["verification"] >= verify.lowest(model.spec.kind)
        taken = candidates[ends].isin(tried.loc[tried["kept"], ends].to_dict("list")).any(axis=1)
        asked = candidates.set_index(ends).index.isin(tried.set_index(ends).index)
        if (matches := one_to_one(candidates[~taken & ~asked], matching)).empty:
            break
    return tried.sort_values(["cosine", "left"], ascending=[False, True])


def verify_matches(
    situations: Sequence[str], questions: Sequence[str], model: Model, settings: Verify
) -> np.ndarray:
    """An encoder's cosine, or a judge's probability of yes. NaN where there is no verdict."""
    if not situations:
        return np.empty(0)
    if model.spec.kind == "encoder":
        left, right = np.split(model.embed([*situations, *questions]), 2)
        return (left * right).sum(axis=1, dtype=float).round(4)
    template = load_template(settings.prompt, "verify", {}, required=["situation", "question"])
    pairs = list(zip(situations, questions, strict=True))
    verdicts = yes_or_no(model, [template(situation=s, question=q) for s, q in pairs])
    # T5 has no token for letters such as ã and ñ, but reads the words without their accents.
    unread = verdicts.index[verdicts["status"] == "unknown_tokens"]
    plain = [map(_without_accents, pairs[index]) for index in unread]
    second = yes_or_no(model, [template(situation=s, question=q) for s, q in plain])
    verdicts.update(second.set_axis(unread))
    report_failures(verdicts, "matches", "norms.align.verify", listed_in="")
    return verdicts["yes"].to_numpy().round(4)


def _without_accents(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.translate(_PLAIN))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
