"""A lesson step as a student meets it, and the means to hold its words to its fit."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from playground_core import metrics, trees
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.dataset.features import settle_columns
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.evaluate.scores import Scoring, headline_scores
from playground_core.lab.experiment.explain.why import why
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.fit.ranges import controls_on
from playground_core.lab.experiment.fit.scene import GRID, Scene, frame, held_values
from playground_core.lab.lessons import find_step

# Digits inside a name, as in ID3 and C4.5, are not a quoted number.
NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")


class Run:
    """One recipe, fitted as the page fits it."""

    def __init__(self, recipe):
        table = source_table(recipe)
        self.recipe, _ = settle_columns(recipe, table)
        self.dataset = build_dataset(self.recipe, table)
        self.fit = fit_model(self.recipe, self.dataset)
        self.model = self.fit.model

    def __getitem__(self, key):
        return self.recipe[key]

    def but(self, changes):
        return Run(self.recipe.changed(changes))

    @cached_property
    def scores(self):
        return headline_scores(self.recipe, self.fit)

    @property
    def scoring(self):
        return Scoring.of(self.recipe, self.dataset)

    @property
    def train(self):
        return self.scores["train"]

    @property
    def test(self):
        return self.scores["test"]

    @property
    def baseline(self):
        return self.scores["baseline"]

    @property
    def rows(self):
        """The training rows and their targets, as the model sees them."""
        return self.fit.X_train, self.fit.y_train

    @property
    def confusion(self):
        test = self.dataset.test
        return metrics.confusion_matrix(self.dataset.y[test], self.predict(self.dataset.X[test]))

    @property
    def nodes(self):
        return trees.tree_nodes(self.model, self.fit.names)

    @property
    def root_split(self):
        return trees.why_this_split(self.model, *self.rows, self.fit.names, 0)

    def predict(self, X):
        return self.fit.decide(self.fit.respond(np.asarray(X)), self.recipe.threshold)

    @cached_property
    def grid(self):
        """The app's own grid, since a coarser one steps over slivers. Shaped (up, across, 2)."""
        left, right, low, high = frame(self.dataset)
        return np.dstack(np.meshgrid(np.linspace(left, right, GRID), np.linspace(low, high, GRID)))

    @cached_property
    def picture(self):
        """The prediction at each place of `grid`."""
        return self.predict(self.rows_at(self.grid.reshape(-1, 2))).reshape(self.grid.shape[:2])

    @property
    def probe(self):
        if self.dataset.is_text:
            return np.array(self["probe"], dtype=object)
        columns = (self.dataset.features[at] for at in self.dataset.axes)
        return self.rows_at([list(map(self.dataset.parse, columns, self["probe"]))])

    @property
    def explanation(self):
        return why(self.fit, self.probe, self.recipe.threshold)

    def rows_at(self, places):
        """The whole rows that places on the plot stand for."""
        held = held_values(self.dataset, self["slice"] or ())
        scene = Scene(self.dataset, frame(self.dataset), held)
        return self.dataset.inputs(scene.values_at(np.asarray(places, dtype=float)))


class Step(Run):
    """Keeps track of which numbers in the prose have been accounted for."""

    def __init__(self, address):
        lesson, number = find_step(address)
        super().__init__(lesson.recipe(number))
        step = lesson.steps[number - 1]
        self.prose = "\n".join([step.text, step.attempt, step.question, step.answer])
        self._checked = set()

    def says(self, *phrases):
        """Each phrase, built from computed values, is in the prose with its numbers whole."""
        for phrase in phrases:
            pattern = rf"(?<![\d−])(?<!\d[.,]){re.escape(phrase)}(?![.,]?\d)"
            found = list(re.finditer(pattern, self.prose))
            assert found, f"The step should say “{phrase}”."
            self._checked.update(at for match in found for at in range(*match.span()))

    def control(self, key):
        return (self.recipe.controls | controls_on(self.recipe, self.dataset))[key]

    def tries(self, key, value, phrase=""):
        """The run after a student moves a shown control. `phrase` has a {} for the value."""
        control = self.control(key)
        assert key in self["show"]
        if isinstance(control, Slider):
            assert value in control.stops(self[key]), f"{control.label} has no stop at {value}."
        if phrase:
            self.says(phrase.format(getattr(control, "options", {}).get(value, value)))
        return self.but({key: value})

    def unchecked_numbers(self):
        return [m[0] for m in NUMBER.finditer(self.prose) if m.start() not in self._checked]


def checks_for(lesson_id: str, *checks: Callable[[Step], None]) -> dict[str, Callable]:
    """One check for each step, in order, by the step's address."""
    return {f"{lesson_id}.{number}": check for number, check in enumerate(checks, 1)}


def rises(values):
    return bool((np.diff(values) > 0).all())


def never_falls(values):
    return bool((np.diff(values) > -1e-9).all())


def is_flat(places, heights):
    """Whether the heights are a linear function of the places."""
    design = np.column_stack([places, np.ones(len(places))])
    fitted = design @ np.linalg.lstsq(design, heights)[0]
    return np.allclose(fitted, heights, atol=1e-6 * np.ptp(heights))


def is_enclosed(picture, label):
    """Whether that class has a region, and it touches no edge of the plot."""
    edges = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    return label in picture and label not in edges


def crossings(picture):
    """How often the class changes going across the plot, and going up it."""
    return (picture[:, 1:] != picture[:, :-1]).sum(), (picture[1:] != picture[:-1]).sum()


def raggedness(run):
    return sum(crossings(run.picture))
