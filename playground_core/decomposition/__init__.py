"""Fewer columns that keep most of what the rows have to say."""

from playground_core.decomposition import explain  # noqa: F401  (it registers)
from playground_core.decomposition.pca import PCA, component_name

__all__ = ["PCA", "component_name"]
