"""From the reader's data frame to the plain columns that experiments use."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from playground_core.lab.experiment.tables.table import Column, Table


def from_frame(frame: Any, units: Mapping[str, str]) -> Table:
    return Table(tuple(_column(str(name), frame[name], units.get(name, "")) for name in frame))


def _column(name: str, cells: Any, unit: str) -> Column:
    if cells.dtype.kind == "M" and cells.notna().any():
        origin = cells.min().normalize()
        days = (cells - origin) / np.timedelta64(1, "D")
        return Column(name, days.to_numpy(float, na_value=np.nan), origin=str(origin.date()))
    if cells.dtype.kind in "biuf":
        return Column(name, cells.to_numpy(float, na_value=np.nan), unit=unit)
    codes, categories = cells.factorize(sort=True)
    names = tuple(map(str, categories.tolist()))
    return Column(name, np.where(codes < 0, np.nan, codes), names).on_its_scale()
