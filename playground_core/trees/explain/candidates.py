"""Why this split? Every candidate at one node, scored by the code that grew the tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground_core.explanation.calculation import Names, Step
from playground_core.explanation.phrases import listed, tally
from playground_core.formatting import show
from playground_core.trees.base import TreeModel
from playground_core.trees.criteria import TIE
from playground_core.trees.explain import wording
from playground_core.trees.explain.node_search import NodeSearch
from playground_core.trees.explain.split_steps import Division, split_steps
from playground_core.trees.explain.wording import why_stopped
from playground_core.trees.fast.thresholds import midpoints, scan
from playground_core.trees.missing_values import SLIVER
from playground_core.trees.routes import NONE
from playground_core.validation import checks
from playground_core.validation.checks import Bools, Floats, Ints


@dataclass(frozen=True)
class ThresholdCurve:
    """The score of each threshold. Those not `allowed` leave too few rows on one side."""

    thresholds: Floats
    scores: Floats
    allowed: Bools


@dataclass(frozen=True)
class Candidate:
    """A feature's best split. The numbers are NaN if it has none."""

    feature: int
    name: str
    question: str = ""
    score: float = np.nan
    # For C4.5 on a numeric feature, after the penalty.
    gain: float = np.nan
    split_information: float = np.nan
    # Why it may not win, or empty.
    ineligible: str = ""
    # A numeric feature has these two; a text feature has the categories of each branch.
    threshold: float | None = None
    curve: ThresholdCurve | None = None
    groups: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class SplitReport:
    """At a leaf, `winner` is the feature that would have won, if any. `steps` give its score."""

    score_name: str
    # C4.5 places a threshold by gain, though it compares features by gain ratio.
    curve_name: str
    candidates: Sequence[Candidate]
    winner: int | None
    sentence: str
    steps: Sequence[Step]


@dataclass(frozen=True)
class Trial:
    """A split of the user's own. `score` is NaN if it sends all the rows one way."""

    question: str
    score: float
    best_score: float
    sentence: str
    steps: Sequence[Step]


def why_this_split(model: TreeModel, X: Any, y: Any, names: Names, node: int) -> SplitReport:
    """X and y are the rows that the tree was fitted on."""
    search = NodeSearch(model, X, y, node)
    candidates = [_candidate(search, names, feature) for feature in range(model.n_features_in_)]
    curve_name = search.criterion.score_name
    if search.winner is None:
        sentence = why_stopped(model, node)
        return SplitReport(search.score_name, curve_name, candidates, None, sentence, ())
    best = candidates[search.winner]
    steps = _steps(search, best.feature, *search.divide(names, best.feature))
    sentence = _verdict(search, candidates, best)
    return SplitReport(search.score_name, curve_name, candidates, best.feature, sentence, steps)


def _candidate(search: NodeSearch, names: Names, feature: int) -> Candidate:
    candidate = Candidate(feature, names.features[feature], ineligible=search.objection(feature))
    if not search.matrix.is_text[feature]:
        candidate = replace(candidate, curve=_curve(search, feature))
    if not search.has_split(feature):
        return candidate
    score, gain, information = search.numbers(feature)
    candidate = replace(candidate, score=score, gain=gain, split_information=information)
    candidate = replace(candidate, question=search.divide(names, feature)[0].text)
    if search.matrix.is_text[feature]:
        return replace(candidate, groups=search.groups(feature))
    return replace(candidate, threshold=search.placed(feature)[0])


def _curve(search: NodeSearch, feature: int) -> ThresholdCurve:
    level = search.known(feature)
    if len(level.rows) < 2:
        return ThresholdCurve(np.empty(0), np.empty(0), np.empty(0, bool))
    scanned = scan(level, search.matrix.ranks[feature, level.rows][None], search.criterion, 0)
    values = search.matrix.values[feature, level.rows[scanned.order[0]]]
    last = np.flatnonzero(scanned.scores[0] > -np.inf)
    on_left, known = level.terms[0, scanned.order[0]].cumsum()[last], level.size[0]
    allowed = np.minimum(on_left, known - on_left) >= search.min_rows(feature) - SLIVER
    scale = search.unit * known / search.size
    scores = np.where(scanned.scores[0, last] > TIE, scanned.scores[0, last] * scale, 0.0)
    return ThresholdCurve(midpoints(values[last], values[last + 1]), scores, allowed)


def _steps(
    search: NodeSearch, feature: int, question: wording.Question, branch: Ints
) -> list[Step]:
    classes = [str(label) for label in getattr(search.model, "classes_", ())]
    targets, known = search.targets, branch != NONE
    if search.level.has_parts:
        targets = targets * search.level.terms[0]
    missing = None if known.all() else targets[:, ~known].sum(axis=1)
    division = Division(targets[:, known], branch[known], question.conditions, classes, missing)
    n_thresholds = int(search.found.n_thresholds[feature, 0]) if search.is_c45 else None
    return split_steps(division, search.criterion, n_thresholds)


def _verdict(search: NodeSearch, candidates: Sequence[Candidate], best: Candidate) -> str:
    among = " among the splits that C4.5 allows" if search.is_c45 else ""
    sentence = f"“{best.question}” has the highest {search.score_name}{among}, {show(best.score)}."
    tied = [
        other.name
        for other in candidates[best.feature + 1 :]
        if not other.ineligible and other.score >= best.score - TIE * search.unit
    ]
    if tied:
        rivals = listed(tied, wording.MAX_CATEGORIES_LISTED)
        sentence += f" It ties with {rivals}, and the first column wins a tie."
    if best.curve is not None:
        scores = best.curve.scores[best.curve.allowed]
        if (scores >= scores.max() - TIE * search.unit).sum() > 1:
            sentence += " Its best thresholds tie, and the lowest wins."
    if stopped := why_stopped(search.model, search.node):
        return f"This node was not split. {stopped} Otherwise: {sentence}"
    if abs(search.model.growth_.tree.size[search.node] - search.size) > SLIVER:
        sentence += (
            f" It was chosen on the {tally(search.size)} rows that came here before pruning."
        )
    return sentence


def try_split(
    model: TreeModel,
    X: Any,
    y: Any,
    names: Names,
    node: int,
    feature: int,
    threshold: float | None = None,
    categories: Sequence[str] | None = None,
) -> Trial:
    """Score x ≤ `threshold`, or `categories` against the rest, or else the feature's best split."""
    search = NodeSearch(model, X, y, node)
    checks.check_number("feature", feature, 0, model.n_features_in_ - 1, integer=True)
    best = np.nan if search.winner is None else search.numbers(search.winner)[0]
    if threshold is None and categories is None and not search.has_split(feature):
        return Trial(f"{names.features[feature]}?", np.nan, best, search.objection(feature), ())
    question, branch = search.divide(names, feature, threshold, categories)
    sizes = np.bincount(branch[branch != NONE], search.known(feature).terms[0])
    if np.count_nonzero(sizes) < 2:
        sentence = "That sends all of this node's rows the same way, so it is not a split."
        return Trial(question.text, np.nan, best, sentence, ())

    steps = _steps(search, feature, question, branch)
    score = steps[-1].lines[-1].value
    sentence = f"Its {search.score_name} is {_against(score, best, search.unit)}."
    least = model.min_samples_leaf if search.matrix.is_text[feature] else search.min_rows(feature)
    if len(sizes) == 2 and sizes.min() < least - SLIVER:
        sentence += f" The tree may not use it: each side needs at least {tally(least)} rows."
    elif objection := search.objection(feature):
        sentence += f" The tree may not use this feature here. {objection}"
    elif search.is_c45 and score > best + 1e-9 and threshold is not None:
        sentence += " C4.5 misses it, as it places a threshold by gain and not by gain ratio."
    return Trial(question.text, score, best, sentence, steps)


def _against(score: float, best: float, unit: float) -> str:
    if np.isnan(best):
        return show(score)
    if abs(score - best) <= 1e-9 * unit:
        return f"{show(score)}, as good as the best"
    return "{}, against {} for the tree's choice".format(*wording.distinct_texts(score, best))
