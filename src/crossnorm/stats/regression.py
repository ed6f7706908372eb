"""Least squares with errors that hold for few clusters, or very unequal ones.

statsmodels fits the model. Its clustered errors are too small in such designs, so `Sandwich`
replaces them. Joint tests are the approximate Hotelling test of Pustejovsky and Tipton (2018).
"""

from collections.abc import Mapping
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from crossnorm.stats.intervals import ALPHA, cluster_codes
from crossnorm.stats.sandwich import TOLERANCE, Sandwich

POWER = 0.8


class Effect(NamedTuple):
    """An estimate with its 95% interval and two-sided p. What the data cannot tell is NaN."""

    estimate: float = nan
    se: float = nan
    df: float = nan
    low: float = nan
    high: float = nan
    p: float = nan

    @classmethod
    def tested(cls, estimate: float, se: float, df: float) -> "Effect":
        """Complete an estimate and its error with a t interval and test."""
        from scipy.special import stdtr, stdtrit

        margin = se * float(stdtrit(df, 1 - ALPHA / 2))
        p = 2 * float(stdtr(df, -abs(estimate) / se))
        return cls(estimate, se, df, estimate - margin, estimate + margin, p)

    def detectable(self, tests: int = 1) -> float:
        """The smallest true effect found 80% of the time, when corrected for this many tests."""
        from scipy.special import stdtrit

        critical = stdtrit(self.df, 1 - ALPHA / (2 * tests))
        return float(self.se * (critical + stdtrit(self.df, POWER)))


class JointTest(NamedTuple):
    """An F test that several effects are all zero."""

    f: float = nan
    df_effects: int = 0
    df: float = nan
    p: float = nan


class ClusteredFit:
    """A linear model whose rows are independent only between clusters.

    `design` has a column per coefficient, the intercept included. Columns may be redundant: an
    effect that the design cannot identify comes back as NaN.
    """

    def __init__(
        self, outcome: ArrayLike, design: ArrayLike, clusters: ArrayLike, spec: Any = None
    ) -> None:
        from statsmodels.regression.linear_model import OLS

        y, x = np.asarray(outcome, dtype=float), np.asarray(design, dtype=float)
        codes = cluster_codes(clusters)
        if not len(y) or not (np.isfinite(y).all() and np.isfinite(x).all()):
            raise ValueError("a regression needs at least one row, and no missing values")
        self.n, self.clusters, self._spec = len(y), int(codes.max()) + 1, spec
        self.names: list[str] = spec.column_names if spec else [f"x{i}" for i in range(x.shape[1])]

        basis, scales, axes = np.linalg.svd(x, full_matrices=False)
        used = scales > scales[0] * TOLERANCE
        basis, self._scales, self._axes = basis[:, used], scales[used], axes[used]
        fitted = OLS(y, basis, hasconst=False).fit()
        self._params, self._noise = fitted.params, TOLERANCE * np.linalg.norm(y)
        self._errors = Sandwich(basis, fitted.resid, codes)

    def contrast(self, weights: Mapping[str, float] | ArrayLike) -> Effect:
        """Test a weighted sum of coefficients, given by name or as one weight per coefficient."""
        if isinstance(weights, Mapping):
            named, weights = weights, np.zeros(len(self.names))
            weights[[self.names.index(name) for name in named]] = list(named.values())
        direction = self._in_basis(np.atleast_2d(np.asarray(weights, dtype=float)))
        if direction is None or not direction.any():
            return Effect()
        length = float(np.linalg.norm(direction))
        estimate = float(self._params @ direction[:, 0])
        if abs(estimate) <= self._noise * length:
            estimate = 0.0
        if self._errors.rests_on_one_cluster(direction / length):
            return Effect(estimate)
        covariance, df = self._errors.covariance(direction)
        se = float(np.sqrt(covariance[0, 0]))
        if se <= self._noise * length:
            # Every cluster shows the same effect, so a t test is undefined. A sign test is not.
            return Effect(estimate, df=df, p=0.5**df if estimate else 1.0)
        return Effect.tested(estimate, se, df)

    def coefficients(self) -> pd.DataFrame:
        """A row per coefficient: `term`, the fields of `Effect`, and `detectable`."""
        effects = [self.contrast(row) for row in np.eye(len(self.names))]
        table = pd.DataFrame(effects).assign(detectable=[e.detectable() for e in effects])
        table.insert(0, "term", self.names)
        return table

    def joint_test(self, effects: str | ArrayLike) -> JointTest:
        """Test that a formula's term, such as "C(country)", or all rows of weights, are zero."""
        from scipy.linalg import orth
        from scipy.special import fdtrc

        if isinstance(effects, str):
            effects = np.eye(len(self.names))[self._spec.term_name_slices[effects]]
        weights = np.atleast_2d(np.asarray(effects, dtype=float))
        directions = self._in_basis(weights)
        if directions is None or not directions.any():
            return JointTest()
        directions = orth(directions, rcond=TOLERANCE)
        count = directions.shape[1]
        if self._errors.rests_on_one_cluster(directions):
            return JointTest(df_effects=count)
        covariance, freedom = self._errors.covariance(directions)
        df = freedom - count + 1
        if df < 1 or np.linalg.eigvalsh(covariance)[0] <= self._noise**2:
            # Too few clusters vary for an F test. Bonferroni's bound still holds.
            each = adjust_p([self.contrast(row).p for row in weights])
            return JointTest(df_effects=count, p=float(np.nanmin(each)))
        estimates = self._params @ directions
        f = float(estimates @ np.linalg.solve(covariance, estimates)) * df / (freedom * count)
        return JointTest(f, count, df, float(fdtrc(count, df, f)))

    def design_for(self, rows: pd.DataFrame) -> np.ndarray:
        """The formula's design for new rows. Differences of these rows are weights to test."""
        from patsy import build_design_matrices

        return np.asarray(build_design_matrices([self._spec], rows, NA_action="raise")[0])

    def _in_basis(self, weights: np.ndarray) -> np.ndarray | None:
        """Rows of weights as columns in the orthonormal basis; None if one is not identified."""
        rotated = self._axes @ weights.T
        if np.abs(self._axes.T @ rotated - weights.T).max(initial=0) > 1e-6:
            return None
        return rotated / self._scales[:, None]


def clustered_regression(formula: str, data: pd.DataFrame, *, cluster: str) -> ClusteredFit:
    """Fit a formula such as "correct ~ C(country)", with rows grouped by the column `cluster`."""
    from patsy import dmatrices

    outcome_name = formula.split("~")[0].strip()
    if outcome_name in data:  # patsy would turn a boolean outcome into two columns
        data = data.astype({outcome_name: float})
    outcome, design = dmatrices(formula, data, NA_action="raise")
    return ClusteredFit(np.ravel(outcome), design, data[cluster], design.design_info)


def adjust_p(p_values: ArrayLike) -> np.ndarray:
    """Holm's correction of a family of p-values. NaN stays NaN and is not counted."""
    # statsmodels' multipletests collects garbage on every call, which dominates a simulation.
    adjusted = np.array(p_values, dtype=float)
    tests = int(np.sum(~np.isnan(adjusted)))
    order = np.argsort(adjusted)[:tests]
    stepped = np.maximum.accumulate(adjusted[order] * np.arange(tests, 0, -1))
    adjusted[order] = np.minimum(stepped, 1)
    return adjusted
