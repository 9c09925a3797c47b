"""The true distribution behind each data generator."""

from collections.abc import Callable
from typing import Any

from playground_core.datasets import (
    classification,
    one_feature,
    regression,
    tables,
    true_classes,
    true_functions,
)
from playground_core.datasets.true_classes import TrueClasses, gaussian_spreads, scattered
from playground_core.datasets.true_functions import TrueFunction

Truth = TrueClasses | TrueFunction

_ROUND_NOISE = (
    classification.make_moons,
    classification.make_circles,
    classification.make_xor,
    classification.make_spirals,
)
TRUTHS: dict[Callable[..., Any], Callable[..., Truth]] = {
    **{maker: scattered(maker) for maker in _ROUND_NOISE},
    classification.make_blobs: scattered(classification.make_blobs, "cluster_std"),
    classification.make_gaussians: scattered(
        classification.make_gaussians, spreads=gaussian_spreads
    ),
    classification.make_unequal_blobs: scattered(
        classification.make_unequal_blobs, spreads=lambda *_: classification.UNEQUAL_SPREADS
    ),
    classification.make_stretched: true_classes.stretched,
    classification.make_age_salary: true_classes.age_salary,
    classification.make_counts: true_classes.counts,
    tables.loans: true_classes.loans,
    one_feature.exams: true_classes.exams,
    one_feature.doses: true_classes.doses,
    regression.make_curve: true_functions.curve,
    regression.make_collinear: true_functions.collinear,
    regression.make_saddle: true_functions.saddle,
}
