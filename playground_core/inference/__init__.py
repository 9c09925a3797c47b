"""The uncertainty of a regression's coefficients: standard errors, tests and intervals."""

from playground_core.inference.coefficients import coefficient_table

__all__ = ["coefficient_table"]
