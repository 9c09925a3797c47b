"""Writes the end of an exported script, which scores the model and the baseline."""

import numpy as np

from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.export.source_code import Script
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.numerics.probabilities import NEARLY_CERTAIN


def write_scores(code: Script, scoring: Scoring, fit: Fit) -> None:
    dataset, metric = fit.dataset, scoring.metric
    if metric.reads == "chance" and not fit.entry.gives_probabilities:
        code.add("", f"# This model gives no probabilities, so it has no {metric.name}.")
        return
    if dataset.task == "regress":
        predicted = "model.predict(X)"
        if log := dataset.logarithm:
            predicted = f"np.{'expm1' if log.shift else 'exp'}({predicted})  # The original units."
        code.add(
            f"predicted = {predicted}",
            "baseline = np.full(len(y), y[train].mean())  # Always the mean.",
        )
    else:
        _classify(code, scoring, fit)
    code.add("", "", "def score(truth, answers):", f"    return {_formula(code, scoring)}", "", "")
    parts = ("train", "test") if len(dataset.test) else ("train",)
    scores = [(part, "predicted", part) for part in parts] + [("baseline", "baseline", parts[-1])]
    for name, answers, rows in scores:
        code.add(f'print("{name}:", score(y[{rows}], {answers}[{rows}]))')


def _classify(code: Script, scoring: Scoring, fit: Fit) -> None:
    """Classes are named by their place in sorted order, so that no label enters the code."""
    dataset, metric = fit.dataset, scoring.metric
    labels = np.unique(dataset.y).tolist()
    positive = labels.index(dataset.classes[dataset.positive])
    if metric.is_of_positive or scoring.threshold is not None:
        code.add(f"positive = np.unique(y)[{positive}]")
    if metric.reads == "chance":
        code.add(
            "classes = np.unique(y)",
            "predicted = np.zeros((len(y), len(classes)))",
            "predicted[:, np.isin(classes, model.classes_)] = model.predict_proba(X)",
            "shares = [np.mean(y[train] == label) for label in classes]",
            "baseline = np.tile(shares, (len(y), 1))  # Always the class proportions.",
        )
        return
    if metric.reads == "evidence":
        code.add(
            *_ranking(fit),
            "baseline = np.zeros(len(y))  # The same score for every row.",
        )
        return
    if scoring.threshold is None:
        code.add("predicted = model.predict(X)")
    else:
        code.add(
            f"other = model.classes_[{1 - fit.positive_at}]",
            f"predicted = np.where({_evidence(fit)} > {scoring.threshold}, positive, other)",
        )
    code.add(
        "classes, counts = np.unique(y[train], return_counts=True)",
        "baseline = np.full(len(y), classes[counts.argmax()])  # Always the majority class.",
    )


def _ranking(fit: Fit) -> list[str]:
    """The lines that order the rows, by log-odds if any probabilities are too near 1 to do it."""
    labels, positive = fit.labels.tolist(), fit.dataset.classes[fit.dataset.positive]
    if fit.entry.gives_probabilities and positive in labels:
        at, reason = labels.index(positive), "# Probabilities round to 1, so rank by log-odds."
        certain = fit.responses[fit.responses[:, at] > NEARLY_CERTAIN]
        if np.delete(certain, at, axis=1).any():
            if len(labels) == 2 and hasattr(fit.model, "decision_function"):
                return [reason, f"predicted = {'' if at else '-'}model.decision_function(X)"]
            return [
                reason,
                "logs = np.log(np.maximum(model.predict_proba(X), 5e-324))",
                f"others = np.logaddexp.reduce(np.delete(logs, {at}, axis=1), axis=1)",
                f"predicted = logs[:, {at}] - others",
            ]
    return [f"predicted = {_evidence(fit)}"]


def _evidence(fit: Fit) -> str:
    labels, positive = fit.labels.tolist(), fit.dataset.classes[fit.dataset.positive]
    if positive not in labels:
        return "np.zeros(len(y))"
    if not fit.entry.gives_probabilities and len(labels) == 2:
        return ("" if fit.positive_at else "-") + "model.decision_function(X)"
    method = "predict_proba" if fit.entry.gives_probabilities else "decision_function"
    return f"model.{method}(X)[:, {labels.index(positive)}]"


def _formula(code: Script, scoring: Scoring) -> str:
    metric, costs = scoring.metric, scoring.costs
    function = f"metrics.{metric.metric}"
    if not metric.metric:
        alarms = "np.mean((answers == positive) & (truth != positive))"
        misses = "np.mean((answers != positive) & (truth == positive))"
        return (
            f"(\n        {costs.false_alarm} * {alarms}\n        + {costs.miss} * {misses}\n    )"
        )
    if metric.reads == "chance":
        return code.call(function, "truth", "answers", "labels=classes")
    if metric.reads == "evidence":
        return code.call(function, "truth == positive", "answers")
    if metric.is_of_positive:
        # With no row predicted positive, the precision counts as 0.
        found = code.call(function, "truth == positive", "answers == positive")
        return f"np.nan_to_num({found})" if metric.id == "precision" else found
    if metric.average:
        return code.call(
            function, "truth", "answers", "labels=np.unique(truth)", average=metric.average
        )
    return code.call(function, "truth", "answers")
