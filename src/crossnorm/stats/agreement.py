"""Agreement between raters."""

from math import nan

import pandas as pd


def fleiss_kappa(ratings: pd.DataFrame) -> float:
    """Fleiss' kappa for a table with a row per item and a column per rater.

    A missing rating is NaN or "". Items that fewer than two people rated are left out. When items
    have different numbers of raters, each item still counts once. The result is NaN when no item
    is left, or when every rating is the same, since chance then explains all agreement.
    """
    given = ratings.reset_index(drop=True).melt(ignore_index=False, value_name="_rating")["_rating"]
    given = given[given.notna() & (given != "")]
    counts = pd.crosstab(given.index.to_numpy(), given.to_numpy()).to_numpy()
    counts = counts[counts.sum(axis=1) > 1]
    if (counts.sum(axis=0) > 0).sum() < 2:
        return nan
    # statsmodels' fleiss_kappa needs the same number of raters for every item.
    raters = counts.sum(axis=1, keepdims=True)
    observed = (counts * (counts - 1) / (raters * (raters - 1))).sum(axis=1).mean()
    chance = ((counts / raters).mean(axis=0) ** 2).sum()
    return float((observed - chance) / (1 - chance))
