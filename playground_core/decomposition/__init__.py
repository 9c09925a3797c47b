"""Dimensionality reduction: fewer columns that keep most of the variance."""

from playground_core.decomposition import explain  # noqa: F401  (it registers)
from playground_core.decomposition.pca import PCA, component_name

__all__ = ["PCA", "component_name"]
