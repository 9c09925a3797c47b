"""The working of mixed naive Bayes, put together from that of its two parts."""

from dataclasses import replace

import numpy as np

from playground_core.explanation.arithmetic import Expression, number
from playground_core.explanation.calculation import Explanation, Line, Names
from playground_core.explanation.phrases import sentences
from playground_core.explanation.tabulate import likewise
from playground_core.explanation.training_steps import TrainingSteps, explain_steps
from playground_core.naive_bayes.bayes import log
from playground_core.naive_bayes.explain.likelihoods import Factors, factors
from playground_core.naive_bayes.explain.prediction import prior_step
from playground_core.naive_bayes.explain.training_steps import (
    MAX_FEATURES,
    category_step,
    gaussian_step,
)
from playground_core.naive_bayes.mixed import MixedNB
from playground_core.validation.checks import Array, Ints


def _names_of(columns: Ints, names: Names) -> Names:
    return replace(names, features=[names.features[at] for at in columns])


@factors.register
def _one_for_each_column(model: MixedNB, row: Array, names: Names) -> Factors:
    numbers, categories = model.parts(np.array([list(row)], dtype=object))
    parts = [
        factors(part, cells[0], _names_of(columns, names))
        for part, cells, columns in (
            (model.gaussian_, numbers, model.measured_),
            (model.categorical_, categories, model.counted_),
        )
        if part is not None
    ]
    places = [(part, place) for part in parts for place in range(len(part.labels))]

    def write(at: int, code: int) -> tuple[Line, Expression]:
        part, place = places[at]
        return part.write(place, code)

    stacked = r" \\ \\ ".join(part.formula for part in parts)
    return Factors(
        rf"\begin{{gathered}} {stacked} \end{{gathered}}",
        [label for part in parts for label in part.labels],
        np.vstack([part.logs for part in parts]),
        write,
        sentences(*(part.remark for part in parts)),
        given=[line for part in parts for line in part.given],
    )


@explain_steps.register
def _sums(model: MixedNB, X: Array, y: Array, names: Names) -> TrainingSteps:
    numbers, categories = model.parts(X)
    codes, classes = model.class_codes(y, numbers), model.classes_

    def explanation() -> Explanation:
        steps = [priors := prior_step(model)]
        reached: dict = {"class_prior_": [line.value for line in priors.lines]}
        for at, name in enumerate(names.features[:MAX_FEATURES]):
            if model.categorical_ and at in model.counted_:
                j = model.counted_.searchsorted(at)
                known = model.categorical_.categories_[j]
                column = categories[:, j].astype(known.dtype)
                step, shown, shares = category_step(
                    column, known, codes, classes, name, model.alpha
                )
                reached[lambda m, j=j, at=shown: m.categorical_.feature_log_prob_[j][:, at]] = log(
                    shares
                )
            else:
                j = model.measured_.searchsorted(at)
                step, means, variances = gaussian_step(
                    numbers[:, j], codes, classes, name, model.var_smoothing, model.ddof
                )
                reached[lambda m, j=j: m.gaussian_.theta_[:, j]] = means
                reached[lambda m, j=j: m.gaussian_.var_[:, j]] = variances
            steps.append(step)
        sentence = sentences(
            "Each class gets a prior, a bell curve for each measurement, and counts for each "
            "category.",
            likewise(MAX_FEATURES, model.n_features_in_, "feature"),
        )
        return Explanation(sentence, steps, reached=reached, given=[Line("α", number(model.alpha))])

    return TrainingSteps.of(explanation)
