"""What the catalogue says about one source of data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from playground_core.datasets.tables import Columns
from playground_core.datasets.truth import TRUTHS, Truth
from playground_core.lab.catalogue.controls import Control, with_parameters

Window = tuple[float, float, float, float]
TASKS = ("classify", "regress", "cluster")
# A table with at most this many rows is treated as a homework exercise.
HOMEWORK_ROWS = 30


@dataclass(frozen=True)
class Source:
    id: str
    label: str
    tasks: tuple[str, ...]
    # A public maker of (X, y), or a function that gives named columns, or neither for own data.
    maker: Callable[..., Any] | None = None
    loader: Callable[..., Columns] | None = None
    controls: tuple[Control, ...] = ()
    # The names of a generator's features and target, and of its classes.
    names: tuple[str, ...] = ("x₁", "x₂", "class")
    classes: tuple[str, ...] = tuple("ABCDEFGHIJKLMNOPQRST")
    # Axes that hold still while the data's own sliders move.
    window: Window | None = None
    same_units: bool = False
    # Defaults that differ for this source, for every task ("") or for one.
    defaults: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    credit: str = ""
    # Where the user's own rows come from, if they are the user's.
    own: Literal["", "drawn", "file"] = ""
    may_hold_text: bool = False
    # The share of its usual noise at which a small picture of it still shows the shape.
    icon_noise: float = 1.0

    def __post_init__(self) -> None:
        if self.maker:
            object.__setattr__(self, "controls", with_parameters(self.controls, self.maker))

    @property
    def is_file(self) -> bool:
        return self.own == "file"

    @property
    def is_drawn(self) -> bool:
        return self.own == "drawn"

    @property
    def _generator(self) -> partial | None:
        made_by = self.maker or self.loader
        return partial(made_by) if made_by else None

    @property
    def has_truth(self) -> bool:
        return self._generator is not None and self._generator.func in TRUTHS

    def truth(self, params: Mapping[str, Any]) -> Truth:
        """The distribution that its rows are drawn from, over the features in `names`."""
        generator = self._generator
        assert generator is not None
        own = {name: value for name, value in params.items() if name != "noise_columns"}
        return TRUTHS[generator.func](**generator.keywords, **own)

    def columns(self, params: Mapping[str, Any]) -> Columns:
        if self.maker is None:
            return self.loader(**params) if self.loader else {}
        params = dict(params)
        n_noise = params.pop("noise_columns")
        X, y = self.maker(**params)
        rng = np.random.default_rng([params["random_state"], 1])
        noise = X[:, 0].std() * rng.standard_normal((n_noise, len(X)))
        return {
            **dict(zip(self.names, X.T, strict=False)),
            **{f"noise {index}": column for index, column in enumerate(noise, 1)},
            self.names[-1]: y if y.dtype.kind == "f" else np.array(self.classes)[y],
        }
