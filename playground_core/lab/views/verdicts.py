"""Cross-validated scores in words: which is best, and whether the difference is significant."""

from collections.abc import Sequence

from playground_core.explanation.phrases import listed, sentences
from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.experiment.evaluate.cross_validation import Estimate
from playground_core.lab.experiment.evaluate.tuning import Ranking, is_better
from playground_core.lab.figures import text

AT_EDGE = "The best value is at the end of the range that was tried."


def mean_and_spread(metric: Metric, found: Estimate) -> str:
    """The mean score, ± one standard deviation over the folds if each fold has its own score."""
    value = text.score(metric, found.value)
    if found.is_pooled or value == "undefined":
        return value
    return f"{value} ± {text.score(metric, found.spread)}"


def interval(metric: Metric, found: Estimate) -> str:
    low, high = found.interval(metric)
    return text.score_range(metric, low, high) if low <= high else ""


def against_yours(found: Ranking, now: int | None, yours: str) -> str:
    """Compares the best value of a setting with the user's own, whose index is `now`."""
    if now is None or now == found.best:
        verdict = ""
    elif now in found.close:
        verdict = f"There is no significant difference from your {yours}."
    else:
        verdict = f"It is clearly better than your {yours}."
    return sentences(verdict, AT_EDGE if found.at_edge else "")


def baseline_label(metric: Metric, guess: str) -> str:
    """What the baseline predicts: `guess`, unless the score judges probabilities or their order."""
    return f"Baseline: {guess if metric.reads == 'predicted' else 'the class proportions'}"


def against_baseline(metric: Metric, found: Estimate, baseline: Estimate) -> str:
    if is_better(metric, found, baseline):
        return ""
    return "It is not clearly better than the baseline."


def winner(
    metric: Metric, found: Ranking, names: Sequence[str], score: Estimate, baseline: Estimate
) -> str:
    """Names the best model and any that are close. Those are quoted, as names can hold commas."""
    best = f"{names[found.best]} has the best cross-validated {metric.name}"
    best += f", {text.score(metric, score.value)}"
    lead = "and is clearly ahead."
    if others := [f"“{names[at]}”" for at in found.close]:
        lead = f"but there is no significant difference from {listed(others, 4)}."
    return sentences(f"{best}, {lead}", against_baseline(metric, score, baseline))
