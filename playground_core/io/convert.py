"""From a data frame to the plain columns that experiments use."""

import numpy as np
import pandas as pd

from playground_core.experiment.table import Column, Table


def from_frame(frame: pd.DataFrame) -> Table:
    return Table(tuple(_column(str(name), frame[name]) for name in frame))


def _column(name: str, cells: pd.Series) -> Column:
    if pd.api.types.is_datetime64_any_dtype(cells) and cells.notna().any():
        origin = cells.min().normalize()
        days = (cells - origin) / pd.Timedelta(days=1)
        return Column(name, days.to_numpy(float, na_value=np.nan), origin=str(origin.date()))
    if pd.api.types.is_numeric_dtype(cells):
        return Column(name, cells.to_numpy(float, na_value=np.nan))
    codes, categories = pd.factorize(cells, sort=True)
    return Column(name, np.where(codes < 0, np.nan, codes), tuple(map(str, categories.tolist())))
