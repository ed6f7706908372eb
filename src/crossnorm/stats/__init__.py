"""Intervals, clustered regression, multiple-test correction and agreement."""

from crossnorm.stats.agreement import fleiss_kappa
from crossnorm.stats.intervals import Estimate, clustered_mean, proportion
from crossnorm.stats.regression import (
    ClusteredFit,
    Effect,
    JointTest,
    adjust_p,
    clustered_regression,
)

__all__ = [
    "ClusteredFit",
    "Effect",
    "Estimate",
    "JointTest",
    "adjust_p",
    "clustered_mean",
    "clustered_regression",
    "fleiss_kappa",
    "proportion",
]
