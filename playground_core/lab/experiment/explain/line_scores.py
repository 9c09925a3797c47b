"""The loss and margin of a linear model's line, fitted or the user's own, step by step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from playground_core.explanation.arithmetic import number, sqrt
from playground_core.explanation.calculation import Line, Step
from playground_core.explanation.phrases import MAX_TERMS, short_total, shortening_remark
from playground_core.lab.catalogue.straight import Losses, Straight
from playground_core.lab.experiment.explain.equation import on_scaled_inputs, weights_of
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.validation.checks import Floats

# A score below this fraction of the size of its terms is 0, apart from rounding error.
_TIE = 1e-13


@dataclass(frozen=True, eq=False)
class Judged:
    """The line of `fit`, evaluated with the loss function of the model in `fitted`."""

    fit: Fit
    fitted: Fit
    straight: Straight
    threshold: float | None

    @cached_property
    def scores(self) -> Floats:
        weights, X = weights_of(self.fit), self.fit.X_train
        b, w = weights[:, 0], weights[:, 1:].T
        scores = X @ w + b
        return np.where(np.abs(scores) <= _TIE * (np.abs(X) @ np.abs(w) + np.abs(b)), 0.0, scores)

    @cached_property
    def losses(self) -> Losses:
        fit, weights = self.fit, weights_of(self.fit)
        truth, scores = fit.y_train, self.scores
        if self.is_regression:
            is_exact = np.abs(scores[:, 0] - truth) <= _TIE * np.abs(truth).max()
            scores = np.where(is_exact[:, None], truth[:, None], scores)
        else:
            truth = np.searchsorted(fit.labels, truth)
        if fit is not self.fitted:
            weights = on_scaled_inputs(self.fitted, weights)
        return Losses(self.straight.losses(self.fitted.model, scores, truth), truth, weights[:, 1:])

    @property
    def is_regression(self) -> bool:
        return self.fit.dataset.task == "regress"

    @property
    def has_margin(self) -> bool:
        return not self.is_regression and self.scores.shape[1] == 1

    @cached_property
    def loss_lines(self) -> list[Line]:
        """The calculation of the loss. Its last line is the objective that training minimises."""
        each, name = self.losses.each, self.straight.loss_name
        lines = [Line(f"Total {name}", short_total(each, lambda at: each[at]))]
        if self.straight.is_mean:
            lines.append(Line(f"Mean {name}", number(lines[0].value) / len(each)))
        if objective := self.straight.objective(self.fitted.model, self.losses):
            lines.append(Line(*objective))
        return lines

    @cached_property
    def margin_lines(self) -> list[Line]:
        if not (self.has_margin and self.losses.w.any()):
            return []
        w = self.losses.w[0]
        length = Line("‖w‖", sqrt(short_total(w**2, lambda j: number(w[j]) ** 2)))
        smallest = np.where(self.losses.truth == 1, self.scores[:, 0], -self.scores[:, 0]).min()
        lines = [length, Line("Margin of the worst row", number(smallest + 0.0) / length.value)]
        if self.straight.band:
            lines.append(Line("Margin width 2 / ‖w‖", number(2) / length.value))
        return lines

    def figures(self) -> dict[str, Any]:
        dataset, found = self.fit.dataset, dict[str, Any]()
        with np.errstate(all="ignore"):  # The fit may have diverged.
            predicted = self.fit.decide(self.fit.responses, self.threshold)
            if not self.is_regression:
                for name, rows in ("Training", dataset.train), ("Test", dataset.test):
                    if len(rows):
                        wrong = np.count_nonzero(predicted[rows] != dataset.y[rows])
                        found[f"{name} mistakes"] = f"{wrong:,} of {len(rows):,}"
            if self.has_margin:
                found["Rows on the boundary"] = int(np.count_nonzero(self.scores == 0))
            lines = (*self.loss_lines, *self.margin_lines[1:])
            found |= {line.label: line.value for line in lines}
            if self.is_regression and len(dataset.test):
                errors = (predicted - dataset.y)[dataset.test]
                found["Mean squared error on test rows"] = float(np.mean(errors**2))
        return found

    def steps(self) -> Iterator[Step]:
        fit, each, name = self.fit, self.losses.each, self.straight.loss_name
        shown = slice(MAX_TERMS + 1)
        table: dict[str, list[Any]] = {
            "row": [fit.names.row(at) for at in range(len(each))[shown]],
            "y" if self.is_regression else "class": fit.y_train[shown].tolist(),
        }
        if self.scores.shape[1] == 1:
            table["ŷ" if self.is_regression else "score"] = self.scores[shown, 0].tolist()
        if fit.entry.gives_probabilities:
            proba = fit.responses[fit.dataset.train[shown]]
            table["P(its class)"] = proba[range(len(proba)), self.losses.truth[shown]].tolist()
        table[name] = each[shown].tolist()
        formula, remarks = self.straight.formula, []
        if self.scores.shape[1] > 1 and self.straight.formula_for_many:
            formula = self.straight.formula_for_many(self.fitted.model)
        if len(each) > len(table[name]):
            remarks.append(f"The first {len(table[name])} of {len(each):,} training rows.")
        if self.has_margin and not fit.entry.gives_probabilities:
            remarks.append(f"y is +1 for {fit.labels[1]} and −1 for {fit.labels[0]}.")
        yield Step(f"Each row's {name}", formula, table=table, remark=" ".join(remarks))
        yield Step("Add them up", lines=self.loss_lines, remark=shortening_remark(len(each), "row"))
        if self.margin_lines:
            formula = r"\text{margin} = \min_i \frac{y_i f(x_i)}{\lVert w \rVert}"
            remark = "With y = ±1, a margin below 0 is a row on the wrong side."
            yield Step("Find the margin", formula, self.margin_lines, remark=remark)


def crossing(weights: Floats, name: str) -> Line | None:
    """With one input, where the score is 0."""
    if weights.shape != (1, 2) or not weights[0, 1]:
        return None
    return Line(name, -number(weights[0, 0]) / weights[0, 1])
