"""`Entry`, which declares one model to the app, and the parts that describe it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.controls import Control, Params, Rows, Settings, with_parameters
from playground_core.lab.catalogue.export import Export
from playground_core.lab.catalogue.inputs import Inputs
from playground_core.lab.catalogue.margin_losses import MarginLoss
from playground_core.lab.catalogue.straight import Straight


def shows(*functions: Callable[..., object]) -> Callable[[Any], Sequence[Callable[..., object]]]:
    return lambda model: functions


@dataclass(frozen=True)
class Grouping:
    """How to read a fitted clustering. Each function takes the fitted model."""

    # Every label that a point could get, in order. Noise is −1.
    labels: Callable[[Any], range] = lambda model: range(
        min(model.labels_.min(), 0), model.labels_.max() + 1
    )
    # One more result to show beside the scores, as its title and its text.
    fact: Callable[[Any], tuple[str, str]] | None = None
    # Whether a point goes to the nearest centroid, so that it has `inertia_` and `transform`.
    has_centroids: bool = False
    # Whether it labels only its training rows, so that the edges of its regions are drawn faintly.
    is_of_rows: bool = False
    # What the shading is, for a model that has no rule of its own for a new point.
    shading: str = ""


@dataclass(frozen=True)
class Picture:
    """How a fitted model is shown, beyond its predictions."""

    # The ids of its panels under Model, and of those that it adds when the rows lie on a line.
    panels: tuple[str, ...] = ()
    line_panels: tuple[str, ...] = ()
    # The id of what it draws on the main plot.
    overlay: str = ""
    # The ids of the small charts beside its animation.
    insets: tuple[str, ...] = ()
    # For the overlay "gaussians": the fitted model's priors, means and covariance matrices.
    gaussians: Callable[[Any], tuple[Any, Any, Any]] | None = None
    # Whether its log-odds are smooth, so that the decision boundary can be interpolated.
    has_smooth_odds: bool = False
    # The only values of an input, given by its position, at which the prediction can change.
    steps_at: Callable[[Any, int], Any] | None = None
    # The weight of each training row in the fitted model, which sets the size of its point.
    row_weights: Callable[[Any], Any] | None = None
    # With one feature, the title of the axis that its probabilities are drawn on.
    probability_title: str = "Probability of {}"
    # For a class score that is a sum over the inputs, what each term is made from.
    terms: Literal["", "weights", "counts", "presence", "categories"] = ""
    # Whether it has `feature_importances_`, from the impurity that its splits remove.
    has_impurity: bool = False
    # For a classifier that is fitted by lowering a loss of each row's margin.
    margin_loss: MarginLoss | None = None
    # Whether, with these parameters, its coefficients have the usual standard errors.
    has_inference: Callable[[Params], bool] = lambda params: False


@dataclass(frozen=True)
class Tuning:
    """The settings that the app tries for the user, and how to try them quickly."""

    # The values that the leaderboard tries, by key.
    search: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    # The keys of `search` whose values are multiples of the target's standard deviation.
    in_target_units: tuple[str, ...] = ()
    # A larger standard deviation counts as this.
    max_target_unit: float = float("inf")
    # The settings that make a rare class count as much as a common one.
    balancing: Mapping[str, Any] = field(default_factory=dict)
    # By a slider's key: its automatic value, which is the default for an upload.
    for_uploads: Mapping[str, Callable[[Rows], float]] = field(default_factory=dict)
    # For Practice: settings that make the model small enough to calculate by hand.
    by_hand: Mapping[str, Any] = field(default_factory=dict)
    # Whether a fit takes long even on few rows.
    is_slow: bool = False
    # The settings that need no new fit. The model's `recut` takes their parameters.
    cut_by: tuple[Control, ...] = ()


@dataclass(frozen=True)
class Entry:
    """One model in the app. Only the first five fields are required."""

    id: str
    task: str
    label: str
    estimator: type
    about: About
    controls: tuple[Control, ...] = ()
    # The constructor's arguments that have no control.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    # The fitted model's textbook functions, whose source is shown, and a sentence to go above them.
    code: Callable[[Any], Sequence[Callable[..., object]]] = lambda model: [type(model).fit]
    code_note: str = ""
    # What it gives beyond a prediction. By default this is read from the estimator's methods.
    # With more than two classes, a "sum" is one score per class and a "margin" counts votes.
    score: Literal["", "probability", "margin", "sum"] = ""
    # For a model that decides by w · x + b, how it scores a line that the user draws.
    straight: Straight | None = None
    grouping: Grouping | None = None
    inputs: Inputs = field(default_factory=Inputs)
    picture: Picture = Picture()
    tuning: Tuning = Tuning()
    export: Export = field(default_factory=Export)

    def __post_init__(self) -> None:
        object.__setattr__(self, "controls", with_parameters(self.controls, self.estimator))
        for method, score in ("predict_proba", "probability"), ("decision_function", "sum"):
            if not self.score and hasattr(self.estimator, method):
                object.__setattr__(self, "score", score)
        if self.task == "cluster" and self.grouping is None:
            object.__setattr__(self, "grouping", Grouping())

    def params(self, settings: Settings) -> Params:
        """The constructor's arguments. A control that doesn't apply leaves its default."""
        chosen = {
            control.name: settings[control.key]
            for control in self.controls
            if control.parameter and control.applies(settings)
        }
        return {**self.fixed, **chosen}

    @property
    def unbalanced(self) -> Settings:
        """The opposite of `tuning.balancing`: the settings that make every row count equally."""
        return {c.key: c.default for c in self.controls if c.key in self.tuning.balancing}

    @cached_property
    def has_threshold(self) -> bool:
        return "threshold" in inspect.signature(self.estimator).parameters

    @property
    def is_straight(self) -> bool:
        """Whether it is a linear model, which needs polynomial features to fit a curve."""
        return "equation" in self.picture.panels

    @property
    def changes_points(self) -> bool:
        """Whether the colours or sizes of the plotted points depend on the fit."""
        return self.task == "cluster" or self.picture.row_weights is not None

    @property
    def has_centroids(self) -> bool:
        return self.grouping is not None and self.grouping.has_centroids

    @property
    def gives_only_classes(self) -> bool:
        """Whether it is a classifier with neither probabilities nor scores."""
        return self.task == "classify" and not self.score

    @property
    def gives_probabilities(self) -> bool:
        return self.score == "probability"
