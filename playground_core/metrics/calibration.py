"""Whether predicted probabilities match how often the positive class turns up."""

from typing import Any, NamedTuple

import numpy as np

from playground_core.metrics.ranking import positives_and_scores
from playground_core.validation import checks
from playground_core.validation.checks import Bools, Floats, Ints


class Bins(NamedTuple):
    """For each bin that has rows: its edges, its count, its mean probability and positive share."""

    lows: Floats
    highs: Floats
    counts: Ints
    predicted: Floats
    observed: Floats


def calibration_curve(
    y_true: Any, y_prob: Any, *, pos_label: Any = None, n_bins: int = 5, strategy: str = "uniform"
) -> tuple[Floats, Floats]:
    """The share of positive rows, and the mean probability, in each bin that has rows.

    "uniform" bins have equal widths, and "quantile" bins have equal counts.
    """
    checks.check_number("n_bins", n_bins, 1, integer=True)
    checks.check_choice("strategy", strategy, ("uniform", "quantile"))
    is_positive, probabilities, _ = positives_and_scores(y_true, y_prob, pos_label, "y_prob")
    if len(checks.encode_labels(checks.check_vector(y_true, "y_true"))[0]) > 2:
        raise ValueError(
            "Calibration needs two classes. For one against the rest, pass y_true == label."
        )
    if not are_probabilities(probabilities):
        raise ValueError("y_prob must hold probabilities, from 0 to 1.")
    found = binned(is_positive, probabilities, n_bins, strategy)
    return found.observed, found.predicted


def are_probabilities(values: Floats) -> bool:
    return bool(values.min() >= 0 and values.max() <= 1)


def binned(is_positive: Bools, probabilities: Floats, n_bins: int, strategy: str) -> Bins:
    """Groups the rows by their probability. One that is on an edge goes to the lower bin."""
    edges = np.linspace(0, 1, n_bins + 1)
    if strategy == "quantile":
        edges = np.percentile(probabilities, 100 * edges)
    used, bins = np.unique(np.searchsorted(edges[1:-1], probabilities), return_inverse=True)
    counts = np.bincount(bins)
    predicted, observed = np.bincount(bins, probabilities), np.bincount(bins, is_positive)
    return Bins(edges[used], edges[used + 1], counts, predicted / counts, observed / counts)


def brier_score(is_positive: Bools, probabilities: Floats) -> float:
    """The mean of (p − y)², where y is 1 for a positive row and 0 for any other."""
    return float(np.mean((probabilities - is_positive) ** 2))
