"""How sure a regression's coefficients are: standard errors, tests and intervals."""

from playground_core.inference.coefficients import coefficient_table

__all__ = ["coefficient_table"]
