"""Generated data. Each maker returns (X, y) and is repeatable from `random_state`."""

from playground_core.datasets.classification import (
    make_age_salary,
    make_blobs,
    make_circles,
    make_counts,
    make_gaussians,
    make_moons,
    make_spirals,
    make_stretched,
    make_unequal_blobs,
    make_xor,
)
from playground_core.datasets.regression import make_collinear, make_curve, make_saddle

__all__ = [
    "make_age_salary",
    "make_blobs",
    "make_circles",
    "make_collinear",
    "make_counts",
    "make_curve",
    "make_gaussians",
    "make_moons",
    "make_saddle",
    "make_spirals",
    "make_stretched",
    "make_unequal_blobs",
    "make_xor",
]
