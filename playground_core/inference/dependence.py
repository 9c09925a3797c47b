"""Standard errors for rows that are not independent: duplicates, groups or a time series."""

import math
from dataclasses import replace

import numpy as np

from playground_core.inference.coefficients import CoefficientTable
from playground_core.numerics.probabilities import sigmoid
from playground_core.validation.checks import Floats, Ints


def residuals(table: CoefficientTable, X: Floats, y: Floats) -> Floats:
    scores = table.estimates[0] + X @ table.estimates[1:]
    return y - (sigmoid(scores) if table.is_logistic else scores)


def clustered(table: CoefficientTable, X: Floats, y: Floats, cluster: Ints) -> CoefficientTable:
    """The sandwich B (Σ u uᵀ) B, where B is (XᵀX)⁻¹ and u sums residual × x over one cluster.

    With few clusters it can come out too small by chance, so it is raised to at least the usual
    covariance in every direction. `cluster` gives each row's cluster, numbered from 0.
    """
    n, k, count = len(X), len(table.estimates), int(cluster.max()) + 1
    # In these coordinates the usual covariance is the identity.
    scores = (table.root[0] + X @ table.root[1:]) * (residuals(table, X, y) / table.noise)[:, None]
    sums = np.zeros((count, k))
    np.add.at(sums, cluster, scores)
    correction = count / (count - 1) * (n - 1) / (n - k)
    variances, directions = np.linalg.eigh(correction * sums.T @ sums)
    root = table.root @ directions * np.sqrt(np.maximum(variances, 1))
    freedom = min(count - 1, table.degrees_of_freedom)
    return replace(table, root=root, degrees_of_freedom=freedom, n_clusters=count)


def effective_rows(series: Floats) -> float:
    """The effective sample size n (1 − r) / (1 + r), if the autocorrelation r is significant."""
    n, scaled = len(series), series / np.abs(series).max()
    r = float(scaled[1:] @ scaled[:-1] / (scaled @ scaled))
    return n * (1 - r) / (1 + r) if r > 2 / math.sqrt(n) else n
