"""What the catalogue says about one model."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from playground_core.lab.catalogue.caveats import Caveat
from playground_core.lab.catalogue.controls import Control, Settings, seed
from playground_core.lab.catalogue.grouping import Grouping
from playground_core.lab.catalogue.straight import Straight

Params = dict[str, Any]

OLDEST_SKLEARN = (1, 6)
MODEL_SEED = seed("model.random_state", "Model seed", "the model other random choices")


@dataclass(frozen=True)
class About:
    """The "How it works" text, and the model's row in the side-by-side table."""

    idea: str
    formula: str
    use: str
    fails: str
    shape: str
    training_cost: str
    prediction_cost: str
    readable: str
    kind: str = "Discriminative"


@dataclass(frozen=True)
class Replaced:
    """Parameters that a release of scikit-learn replaced. A script holds them under `name`."""

    name: str
    release: tuple[int, int]
    old: Params
    new: Params


@dataclass(frozen=True)
class SklearnEquivalent:
    """The scikit-learn estimator that does the same job."""

    path: str
    params: Params
    wrapper: str = ""
    # The oldest release that fits this model from these parameters.
    since: tuple[int, int] = OLDEST_SKLEARN
    # Parameters that only later releases have, and need. Any release takes them as attributes.
    attributes: Params = field(default_factory=dict)
    # The model that it takes as its first argument.
    inner: "SklearnEquivalent | None" = None
    # The wrapper's parameters that are estimators themselves, by their paths.
    wrapper_parts: Mapping[str, str] = field(default_factory=dict)
    replaced: Replaced | None = None


class Written(str):
    """A peer's parameter that a script works out: this is its code."""

    __repr__ = str.__str__


def sklearn_equivalent(path: str, **overrides: Any) -> Callable[[Params], SklearnEquivalent | None]:
    return lambda params: SklearnEquivalent(path, params | overrides)


def shows(*functions: Callable[..., object]) -> Callable[[Any], Sequence[Callable[..., object]]]:
    return lambda model: functions


def table_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """Some copies of the table, and of an answer for each row."""
    return 8 * rows * (12 * inputs + 6 * classes)


def pairs_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """Distances or kernel values between rows too, which are made a block at a time."""
    return table_memory(model, rows, inputs, classes) + min(12 * rows**2, 40_000_000)


@dataclass(frozen=True)
class Entry:
    id: str
    task: str
    label: str
    estimator: type
    about: About
    controls: tuple[Control, ...]
    max_rows: int
    # The fitted model's textbook functions, whose source is shown, and a sentence to go above them.
    code: Callable[[Any], Sequence[Callable[..., object]]]
    code_note: str = ""
    # Ids of its own panels, and of what it draws on the plot.
    panels: tuple[str, ...] = ()
    overlay: str = ""
    # Ids of the pictures that move with its films.
    insets: tuple[str, ...] = ()
    # For the overlay "gaussians": the fitted model's shares, means and covariance matrices.
    gaussians: Callable[[Any], tuple[Any, Any, Any]] | None = None
    # Whether its log-odds change smoothly across a boundary, and so can place it finely.
    has_smooth_odds: bool = False
    # The only values of an input, given by its position, at which its answer can change.
    steps_at: Callable[[Any, int], Any] | None = None
    # Further panels, for when the rows lie on a line.
    line_panels: tuple[str, ...] = ()
    # What each training row weighs to the fitted model, if the points are to be sized by that.
    row_weights: Callable[[Any], Any] | None = None
    # "mixed" takes text columns as they are; "categories" needs numbers cut into bins.
    inputs: Literal["numbers", "mixed", "categories", "counts"] = "numbers"
    needs_scaling: bool = True
    # It needs no scaling, but the effect of its regularisation depends on the features' units.
    has_scaled_penalty: bool = False
    # It can't learn from unscaled numbers beyond this size, which no exercise would give it.
    largest_input: float = math.inf
    reads_text: bool = False
    takes_missing: bool = False
    takes_powers: bool = True
    # The model that takes its place on a table with categories or yes-or-no columns.
    with_categories: str = ""
    # What it says of a row beyond its prediction: probabilities; a margin, which with more than
    # two classes is their votes; or a weighted sum, which is then one for each class.
    score: Literal["", "probability", "margin", "sum"] = ""
    # With one feature, the title of the axis that its probabilities are drawn on.
    probability_title: str = "Probability of {}"
    # For a class score that is a sum over the inputs, what each term is made from.
    terms: Literal["", "weights", "counts", "presence", "categories"] = ""
    # For a model that decides by w · x + b, how it judges a line of the user's own.
    straight: Straight | None = None
    grouping: Grouping | None = None
    # The settings that only cut what was fitted. The model's `recut` takes their parameters.
    cut_by: tuple[Control, ...] = ()
    # Whether it takes a table of the distances between rows, as `metric="precomputed"`.
    reads_distances: bool = False
    # Whether it has `converged_`, and takes a `threshold` of its own.
    can_stop_short: bool = True
    has_threshold: bool = False
    # The most bytes that fitting and viewing the model takes, for the server's budget.
    memory: Callable[[Any, int, int, int], int] = table_memory
    # And the more that it takes, by rows and classes, when it is given gaps.
    missing_memory: Callable[[int, int], int] = lambda rows, classes: 0
    # For the leaderboard: values to try, by key; the keys whose values are multiples of the
    # target's standard deviation; and the settings that give a rare class its say.
    search: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    in_target_units: tuple[str, ...] = ()
    balancing: Mapping[str, Any] = field(default_factory=dict)
    # For Practice's own tables: a model small enough to work by hand, if the default is not.
    by_hand: Mapping[str, Any] = field(default_factory=dict)
    # Whether a fit takes long even on few rows.
    is_slow: bool = False
    # By the key of a count of rounds: the fitted model as it would be with fewer of them.
    shortened: Mapping[str, Callable[[Any, int], Any]] = field(default_factory=dict)
    # Whether it has `feature_importances_`, from the impurity that its splits remove.
    has_impurity: bool = False
    # Whether these parameters leave its weights free, so that categories need a reference level.
    is_unpenalised: Callable[[Params], bool] = lambda params: False
    # Which category that is. One that training never saw counts as the reference.
    reference: Literal["first", "commonest"] = "first"
    # Whether, with these parameters, its coefficients have the usual standard errors.
    has_inference: Callable[[Params], bool] = lambda params: False
    caveats: tuple[Caveat, ...] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)
    sklearn_equivalent: Callable[[Params], SklearnEquivalent | None] = lambda params: None
    # Why the peer can't repeat this fitted model, if it can't.
    why_no_equivalent: Callable[[Any], str] = lambda model: ""

    @cached_property
    def _accepted(self) -> frozenset[str]:
        return frozenset(inspect.signature(self.estimator).parameters)

    def params(self, settings: Settings) -> Params:
        """The constructor's arguments. A control that doesn't apply leaves its default."""
        chosen = {
            control.name: settings[control.key]
            for control in self.controls
            if control.name in self._accepted and control.applies(settings)
        }
        return {**self.fixed, **chosen}

    @property
    def is_straight(self) -> bool:
        """Whether it can bend only through powers and products of the features."""
        return "equation" in self.panels

    @property
    def changes_points(self) -> bool:
        """Whether the rows look different from one fit to the next."""
        return self.task == "cluster" or self.row_weights is not None

    @property
    def has_centroids(self) -> bool:
        return self.grouping is not None and self.grouping.has_centroids

    @property
    def gives_probabilities(self) -> bool:
        return self.score == "probability"
