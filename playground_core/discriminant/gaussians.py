"""Discriminant analysis: each class is a Gaussian, and Bayes' rule chooses among them.

With one covariance for all the classes (LDA) the boundaries are straight. With one for each
(QDA) they are quadratic. X is shaped (rows, features), and `classes` numbers each row's class.
"""

from typing import Any, NamedTuple

import numpy as np

from playground_core.numerics.linalg import cholesky_inverse_root
from playground_core.numerics.noise import (
    matrix_without_noise,
    may_be_noise,
    weights_without_noise,
    without_noise,
)
from playground_core.resources import progress
from playground_core.validation.checks import Bools, Floats, Ints

# A variance below this fraction of the whole table's variance counts as 0.
MIN_VARIANCE = 1e-10
# With more features than this, eigenvectors are slow to find.
WIDE = 50
# The `roots`, `log_determinants` and `is_flat` of `Gaussians`.
Factors = tuple[Any, ...]


def fit_gaussians(X: Floats, classes: Ints, pooled: bool, ddof: int) -> tuple[Floats, Floats]:
    """μ as (classes, features), Σ as (classes, features, features)."""
    groups = [X[classes == k] for k in range(classes.max() + 1)]

    # Means: the centre of each class.
    means = np.array([mean(rows) for rows in groups])

    # Scatter: Σ (x − μ)(x − μ)ᵀ within each class.
    deviations = [rows - mu for rows, mu in zip(groups, means, strict=True)]
    scatter = matrix_without_noise(np.array([d.T @ d for d in deviations]))
    freedom = np.bincount(classes) - ddof

    # Covariance: LDA pools the scatter, and QDA keeps it apart.
    if pooled:
        shared = scatter.sum(axis=0) / max(freedom.sum(), 1)
        return means, np.broadcast_to(shared, scatter.shape)
    return means, scatter / np.maximum(freedom, 1)[:, None, None]


def mean(rows: Floats) -> Floats:
    # Measured from the first row, a large offset costs no digits, and a constant stays exact.
    shifted, ones = np.subtract(rows, rows[0], order="F"), np.ones(len(rows))
    size = ones @ np.abs(shifted) / len(rows)
    return without_noise(rows[0] + ones @ shifted / len(rows), size)


class Gaussians(NamedTuple):
    """Each class's prior, μ and Σ, with the factors of Σ⁻¹ and ln |Σ|."""

    priors: Floats
    means: Floats
    covariances: Floats
    # Σ⁻¹ = A Aᵀ, shaped (classes, features, directions in which the rows vary).
    roots: Floats
    log_determinants: Floats
    # The classes whose Σ has no inverse, and was given a tiny variance.
    is_flat: Bools

    @property
    def is_singular(self) -> bool:
        return bool(self.is_flat.any()) or self.roots.shape[2] < self.roots.shape[1]

    @property
    def log_priors(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.priors)

    def inverse(self, k: int, limit: int | None = None) -> Floats:
        """Class k's Σ⁻¹, for the first `limit` features."""
        root = self.roots[k, :limit]
        return matrix_without_noise(root @ root.T)

    def _without_noise(self, w: Floats) -> Floats:
        sd = np.sqrt(self.covariances[0].diagonal())
        return weights_without_noise(w, 0.0, sd)[0] if may_be_noise(w * sd) else w

    def quadratic_scores(self, X: Floats) -> Floats:
        """δ = ln π − ½ ln |Σ| − ½ (x − μ)ᵀ Σ⁻¹ (x − μ)"""
        distances = np.empty((len(self.means), len(X)))
        for k, root in enumerate(self.roots):  # Σ⁻¹ = root rootᵀ
            z = root.T @ (X.T - self.means[k, :, None])
            distances[k] = np.einsum("ij,ij->j", z, z)

        # Priors: a common class needs less evidence.
        constants = self.log_priors - self.log_determinants / 2
        return -0.5 * distances + constants[:, None]

    def linear_terms(self, origin: Floats) -> tuple[Floats, Floats]:
        """With one Σ, what differs between classes is δ = w · x + b.

        w = Σ⁻¹ μ and b = ln π − ½ μᵀ Σ⁻¹ μ, measured from `origin`.
        """
        root = self.roots[0]  # Σ⁻¹ = root rootᵀ
        z = (self.means - origin) @ root
        w = self._without_noise(z @ root.T)

        # Priors: a common class needs less evidence.
        b = self.log_priors - (z**2).sum(axis=1) / 2
        return w, b

    def fisher_directions(self) -> tuple[Floats, Floats]:
        """The w that maximise between-class over within-class variance.

        They are shaped (features, directions), and come with those ratios.
        """
        root = self.roots[0]  # In these units, Σ is the identity.
        z = (self.means - self.centre) @ root
        ratios, v = np.linalg.eigh(z.T * self.priors @ z)
        # K means span K − 1 directions. The largest comes first.
        ratios, v = ratios[::-1][: len(z) - 1], v[:, ::-1][:, : len(z) - 1]
        # Either sign would do. This one puts the last class above the first.
        signs = np.where((z[-1] - z[0]) @ v < 0, -1, 1)
        w = self._without_noise((root @ v * signs).T).T
        return w, np.maximum(ratios, 0)

    @property
    def centre(self) -> Floats:
        return self.means[0] + self.priors @ (self.means - self.means[0])


def inverted(priors: Floats, means: Floats, covariances: Floats, overall: Floats) -> Gaussians:
    """The Gaussians with Σ⁻¹ and |Σ|, found in units where the `overall` covariance is I.

    A direction in which no row varies gives no information, and is left out. One in which only
    a class is constant separates the classes well, so it is kept, with `MIN_VARIANCE`.
    """
    sd = np.sqrt(overall.diagonal())
    sd = np.where(sd > 0, sd, 1)
    is_shared = (covariances == covariances[0]).all()
    distinct = covariances[: 1 if is_shared else None]
    found = _by_cholesky(distinct, sd) or _by_eigenvectors(distinct, sd, overall)
    roots, *others = found
    roots = np.broadcast_to(roots, (len(means), *roots.shape[1:]))
    for_each = (part.repeat(len(means) if is_shared else 1) for part in others)
    return Gaussians(priors, means, covariances, roots, *for_each)


def _by_cholesky(covariances: Floats, sd: Floats) -> Factors | None:
    """Ten times as quick on a wide table, but only if every Σ is far from having no inverse."""
    if len(sd) <= WIDE:
        return None
    roots = np.empty(covariances.shape)
    for k, covariance in enumerate(covariances):
        try:
            root = cholesky_inverse_root(covariance / sd / sd[:, None])
        except np.linalg.LinAlgError:
            return None
        # No variance is below 1 / (features × Σ root²) of the whole table's.
        if not len(sd) * np.vdot(root, root) < 0.1 / MIN_VARIANCE:
            return None
        roots[k] = root / sd[:, None]
        progress.checkpoint(k / len(roots))
    return roots, -2 * np.log(roots.diagonal(0, 1, 2)).sum(axis=1), np.zeros(len(roots), bool)


def _by_eigenvectors(covariances: Floats, sd: Floats, overall: Floats) -> Factors:
    spreads, axes = np.linalg.eigh(overall / sd / sd[:, None])
    varies = spreads > MIN_VARIANCE
    basis = axes[:, varies] / np.sqrt(spreads[varies]) / sd[:, None]
    log_overall = np.log(spreads[varies]).sum() + 2 * np.log(sd).sum()

    variances, turns = np.linalg.eigh(basis.T @ covariances @ basis)
    is_flat = (variances < MIN_VARIANCE).any(axis=1)
    variances = np.maximum(variances, MIN_VARIANCE)
    roots = basis @ turns / np.sqrt(variances)[:, None]
    return roots, np.log(variances).sum(axis=1) + log_overall, is_flat
