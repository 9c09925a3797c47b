"""Scalers put columns on a common scale. A column with no spread is only shifted."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from playground_core.base import Transformer
from playground_core.numerics.noise import NOISE, without_noise
from playground_core.preprocessing.names import input_names
from playground_core.validation.checks import Array, Floats
from playground_core.validation.refusal import Refusal


class Scaler(Transformer):
    """x′ = (x − offset_) / divisor_, column by column."""

    offset_: Floats
    divisor_: Floats

    def fit(self, X: Any, y: Any = None) -> Self:
        columns = np.ascontiguousarray(self._fit_matrix(X).T)
        offset, spread = self._measure(columns)
        self.offset_ = without_noise(offset, spread)
        self.divisor_ = np.where(spread > 0, spread, 1.0)
        return self

    def transform(self, X: Any) -> Floats:
        with np.errstate(over="ignore"):
            scaled = (self.check_query(X) - self.offset_) / self.divisor_
        if not np.isfinite(scaled).all():
            raise Refusal("X has values too far outside their column's spread to be scaled.")
        # A value that differs from the offset only by rounding gives exactly 0.
        scaled[np.abs(scaled) < NOISE / 100] = 0.0
        return scaled

    def inverse_transform(self, X: Any) -> Floats:
        return self.check_query(X) * self.divisor_ + self.offset_

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(input_names(self, input_features), dtype=object)

    @property
    def scale_(self) -> Floats:
        return self.divisor_

    def _measure(self, columns: Floats) -> tuple[Floats, Floats]:
        """The offset and spread of each of `columns`, which is shaped (features, rows)."""
        raise NotImplementedError


@dataclass(kw_only=True, eq=False, repr=False)
class StandardScaler(Scaler):
    """The z-score, (x − mean) / sd. The variance divides by n − ddof.

    Without `with_mean`, the mean is not subtracted.
    """

    with_mean: bool = True
    ddof: Literal[0, 1] = 0

    def _measure(self, columns: Floats) -> tuple[Floats, Floats]:
        # On a range of 0 to 1, neither a huge offset nor a tiny scale loses precision.
        low, width = columns.min(axis=1), np.ptp(columns, axis=1)
        unit = (columns - low[:, None]) / np.where(width > 0, width, 1)[:, None]
        sd = width * unit.std(axis=1, ddof=min(self.ddof, columns.shape[1] - 1))
        self.mean_ = low + (columns - low[:, None]).mean(axis=1)
        self.var_ = sd**2
        return self.mean_ if self.with_mean else np.zeros_like(sd), sd


class MinMaxScaler(Scaler):
    """(x − min) / (max − min)"""

    def _measure(self, columns: Floats) -> tuple[Floats, Floats]:
        self.data_min_, self.data_max_ = columns.min(axis=1), columns.max(axis=1)
        self.data_range_ = self.data_max_ - self.data_min_
        return self.data_min_, self.data_range_

    @property
    def scale_(self) -> Floats:
        return 1 / self.divisor_

    @property
    def min_(self) -> Floats:
        return -self.offset_ / self.divisor_


class RobustScaler(Scaler):
    """(x − median) / (upper quartile − lower quartile), which outliers barely move."""

    def _measure(self, columns: Floats) -> tuple[Floats, Floats]:
        lower, self.center_, upper = np.quantile(columns, [0.25, 0.5, 0.75], axis=1)
        return self.center_, upper - lower
