"""Two invented tables with one feature each, for a first look at a model."""

from typing import Any

import numpy as np

from playground_core.datasets.tables import Columns
from playground_core.validation.checks import make_rng

# Each class's hours follow a gamma distribution. With one shape for both, the log-odds are linear
# in the hours. The long tail makes linear regression on the class labels fit badly.
HOURS_SHAPE, HOURS_SCALES = 4, np.array([0.7, 2.0])
# Too little, enough and too much: each group's mean dose, and its share of the rows.
DOSES, DOSE_SHARES, DOSE_SPREAD = np.array([20.0, 40.0, 60.0]), np.array([0.25, 0.5, 0.25]), 4.0


def exams(n_samples: int = 40, random_state: Any = None) -> Columns:
    """Hours of study, and who passed."""
    rng = make_rng(random_state)
    passed = rng.permutation(n_samples) % 2
    hours = rng.gamma(HOURS_SHAPE, HOURS_SCALES[passed])
    return {"hours of study": hours.round(2), "result": np.array(["fail", "pass"])[passed]}


def doses(n_samples: int = 40, random_state: Any = None) -> Columns:
    """A drug that works only at a medium dose, so no single threshold separates the classes."""
    rng = make_rng(random_state)
    turn = (rng.permutation(n_samples) + 0.5) / n_samples
    group = np.searchsorted(DOSE_SHARES.cumsum(), turn)
    dose = rng.normal(DOSES[group], DOSE_SPREAD)
    return {"dose (mg)": dose.round(1), "cured": np.where(group == 1, "yes", "no")}
