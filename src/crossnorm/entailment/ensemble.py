"""Class-balanced kernel ridge regressions, weighed against each other by a logistic regression.

Every setting is chosen from held-out predictions on the labelled rows.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from crossnorm.entailment.metrics.f1 import macro_f1

FOLDS = 5
PENALTIES = (0.5, 1.5, 4.0, 12.0)
PRIOR_WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0)


class Ridge(NamedTuple):
    held_out: np.ndarray
    """Each labelled row's scores from a fit to all the others."""
    new: np.ndarray
    error: float


def ridge(kernel: np.ndarray, labels: np.ndarray, penalty: float) -> Ridge:
    """`kernel` has a column for each labelled row, and its first rows are those same rows."""
    known = len(labels)
    targets = pd.get_dummies(labels).to_numpy(np.float32)
    targets -= 1 / targets.shape[1]
    weights = compute_sample_weight("balanced", labels).astype(np.float32)
    inverse = linalg.inv(kernel[:known] + 1 + np.diag(penalty / weights), assume_a="pos")
    coefficients = inverse @ targets
    residuals = coefficients / np.diag(inverse)[:, None]  # exactly those of leaving each row out
    error = np.average((residuals**2).sum(1), weights=weights)
    return Ridge(targets - residuals, (kernel[known:] + 1) @ coefficients, float(error))


def fit_and_predict(
    kernels: Iterable[tuple[str, np.ndarray]], labels: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each label's probability for the unlabelled rows, and a table of the settings tried."""
    classes, counts = np.unique(labels, return_counts=True)

    def f1(scores: np.ndarray) -> float:
        return macro_f1(labels, classes[scores.argmax(1)])

    members, tried = [], []
    for name, kernel in kernels:
        fits = {penalty: ridge(kernel, labels, penalty) for penalty in PENALTIES}
        best = min(fits, key=lambda penalty: fits[penalty].error)
        members.append(fits[best])
        tried += [(name, "penalty", p, f1(fit.held_out), p == best) for p, fit in fits.items()]

    combiner = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    scores = np.hstack([member.held_out for member in members])
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    held_out = cross_val_predict(combiner, scores, labels, cv=folds, method="predict_proba")
    # Balanced classes overcall the rare label, and the true shares undercall it.
    results = {weight: f1(held_out * counts**weight) for weight in PRIOR_WEIGHTS}
    weight = max(results, key=lambda weight: results[weight])
    tried += [("ensemble", "prior_weight", w, f, w == weight) for w, f in results.items()]

    new = np.hstack([member.new for member in members])
    odds = combiner.fit(scores, labels).predict_proba(new) if len(new) else held_out[:0]
    odds = odds * counts**weight
    return (
        pd.DataFrame(odds / odds.sum(1, keepdims=True), columns=classes),
        pd.DataFrame(tried, columns=["member", "setting", "value", "macro_f1", "chosen"]),
    )
