"""Bias-reduced (CR2) clustered covariance and its degrees of freedom.

CR2 is from Bell and McCaffrey (2002). Its bias and degrees of freedom are worked out for rows that
are equally correlated within clusters (Imbens and Kolesár 2016), and for several effects at once
(Pustejovsky and Tipton 2018). With an orthonormal design no matrix grows with a cluster's size.
"""

import numpy as np

TOLERANCE = 1e-8


class Sandwich:
    """The errors of a fit, from its orthonormal design, residuals and cluster numbers."""

    def __init__(self, basis: np.ndarray, residuals: np.ndarray, codes: np.ndarray) -> None:
        from scipy.sparse import csr_array

        members = csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
        self._totals = members @ basis
        self._scores = members @ (basis * residuals[:, None])
        self._leverage = np.stack([members @ (basis * c[:, None]) for c in basis.T], axis=1)
        self._correlation = _correlation_within(residuals, codes)

        share, directions = np.linalg.eigh(self._leverage)
        alone = share > 1 - TOLERANCE
        inflation = np.where(alone, 0, np.maximum(1 - share, TOLERANCE) ** -0.5)
        self._adjustment = directions * inflation[:, None, :] @ directions.mT
        self._single_cluster_directions = directions.mT[alone]

    def rests_on_one_cluster(self, directions: np.ndarray) -> bool:
        """Whether some effect depends on a cluster whose error no other cluster measures."""
        return bool(np.abs(self._single_cluster_directions @ directions).max(initial=0) > 1e-6)

    def covariance(self, directions: np.ndarray) -> tuple[np.ndarray, float]:
        """The covariance of the effects in these columns, and its Wishart degrees of freedom."""
        own, left, right = self._score_covariances(directions)
        whiten = _power((own + left.mT @ right).sum(axis=0), -0.5)

        # CR2 is unbiased for independent rows. With correlated rows the fit absorbs the error of
        # a dominant cluster, so rescale to what it should be, on average, at this correlation.
        rho, summed = self._correlation, self._totals @ directions
        wanted = (1 - rho) * directions.T @ directions + rho * summed.T @ summed
        scores = np.einsum("gk,gkq->gq", self._scores, self._adjustment @ directions)
        scores = scores @ whiten @ _power(wanted, 0.5)

        own, left, right = whiten.T @ own @ whiten, left @ whiten, right @ whiten

        # The sum of tr(PP) + tr(P)² over all pairs of clusters, without forming the pairs.
        lefts, rights = (np.tensordot(side, side, axes=(0, 0)) for side in (left, right))
        total = np.sum(lefts * (rights + rights.transpose(0, 3, 2, 1)))
        itself = left.mT @ right
        total += _trace_moments(own + itself) - _trace_moments(itself)
        count = directions.shape[1]
        return scores.T @ scores, float(count * (count + 1) / total)

    def _score_covariances(self, directions: np.ndarray) -> tuple[np.ndarray, ...]:
        """Factors of P = [g = h] own_g + left_g' right_h, the covariance of scores g and h."""
        rho, totals = self._correlation, self._totals
        adjusted = self._adjustment @ directions
        absorbed = self._leverage @ adjusted
        summed = totals[:, None, :] @ adjusted
        crossed = totals[:, :, None] * summed
        own = (1 - rho) * adjusted.mT @ absorbed + rho * summed.mT @ summed
        spread = rho * (totals.T @ totals @ absorbed - crossed) - (1 - rho) * absorbed
        left = np.concatenate([absorbed, crossed], axis=1)
        return own, left, np.concatenate([spread, -rho * absorbed], axis=1)


def _power(symmetric: np.ndarray, exponent: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(symmetric)
    return vectors * values**exponent @ vectors.T


def _trace_moments(symmetric: np.ndarray) -> float:
    return float(np.sum(symmetric**2) + np.sum(np.trace(symmetric, axis1=1, axis2=2) ** 2))


def _correlation_within(residuals: np.ndarray, codes: np.ndarray) -> float:
    """Each cluster counts once, because the fit absorbs most of a large cluster's own effect."""
    sizes, sums, squares = (np.bincount(codes, w) for w in (None, residuals, residuals**2))
    sizes, sums, squares = sizes[sizes > 1], sums[sizes > 1], squares[sizes > 1]
    if not squares.any():
        return 0.0
    shared = np.sum((sums**2 - squares) / (sizes * (sizes - 1)))
    return float(np.clip(shared / np.sum(squares / sizes), 0, 0.99))
