"""Dimensionality reduction: fewer columns that keep most of the variance."""

from playground_core.decomposition import explain  # It registers.
from playground_core.decomposition.pca import PCA, component_name
