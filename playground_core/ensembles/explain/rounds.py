"""AdaBoost round by round: its trees' rules, errors and margins, and one prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core.ensembles.adaboost import AdaBoostClassifier
from playground_core.explanation.arithmetic import exp, number
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.formulas import normalised
from playground_core.explanation.phrases import MAX_TERMS, counted, sentences, short_total
from playground_core.formatting import show
from playground_core.numerics.probabilities import level_ties
from playground_core.resources import progress
from playground_core.trees.explain.prediction import one_row
from playground_core.trees.explain.wording import question_at, verdict
from playground_core.trees.tree import Tree
from playground_core.validation.checks import Array, Floats

_MAX_LISTED = 8


def rule_of(model: AdaBoostClassifier, tree: Tree, names: Names) -> str:
    """A stump in full, and a deeper tree by its first question."""
    picks = model.classes_[tree.outcome.argmax(axis=1)]
    # A split can lower the Gini impurity, and yet leave one class ahead on both sides.
    if len(set(picks[tree.leaves])) == 1:
        return f"always {picks[tree.leaves[0]]}"
    question = question_at(tree, 0, names)
    if len(tree.leaves) > 2:
        return f"{question.text} … ({len(tree.leaves)} leaves)"
    return f"{picks[1]} if {question.conditions[0]}, else {picks[2]}"


@dataclass(frozen=True)
class RoundRow:
    number: int
    rule: str
    error: float
    alpha: float


def round_table(model: AdaBoostClassifier, names: Names, limit: int) -> list[RoundRow]:
    committee = model.committee_
    return [
        RoundRow(at + 1, rule_of(model, committee.trees.tree(at), names), error, alpha)
        for at, error, alpha in zip(range(limit), committee.errors, committee.alphas, strict=False)
    ]


def staged_errors(model: AdaBoostClassifier, X: Any, y: Any) -> Floats:
    """The share of any rows that the vote gets wrong, after each round."""
    matrix, targets = model.encode_with_targets(X, y)
    alphas = model.committee_.alphas[:, None, None]
    right, total_alpha = np.zeros(len(alphas)), alphas.cumsum(axis=0)
    for rows, picks in model.committee_.trees.answers(matrix):
        progress.checkpoint(rows[0] / matrix.n_rows)
        shares = (alphas * picks).cumsum(axis=0) / np.where(total_alpha > 0, total_alpha, 1)
        right += targets[level_ties(shares).argmax(axis=2), rows].sum(axis=1)
    return 1 - right / matrix.n_rows


def vote_margins(model: AdaBoostClassifier, X: Any, y: Any) -> Floats:
    """The true class's share of the vote, minus the largest other share: from −1 to 1."""
    matrix, targets = model.encode_with_targets(X, y)
    shares = model.committee_.shares(model.committee_.votes(matrix))
    return (shares * targets.T).sum(axis=1) - (shares * (1 - targets.T)).max(axis=1)


@explain.register
def _explain(model: AdaBoostClassifier, row: Array, names: Names) -> Explanation:
    committee, labels = model.committee_, list(map(str, model.classes_))
    picks = next(committee.trees.answers(one_row(model, row)))[1][:, 0].argmax(axis=1)
    rounds = round_table(model, names, _MAX_LISTED)
    table: dict[str, Any] = {
        "round": [one.number for one in rounds],
        "its tree": [one.rule for one in rounds],
        "picks": [labels[pick] for pick in picks[:_MAX_LISTED]],
        "α": [one.alpha for one in rounds],
    }
    backing = [committee.alphas[picks == code] for code in range(len(labels))]
    votes = [
        Line(f"votes for {label}", short_total(alphas, alphas.item))
        for label, alphas in zip(labels, backing, strict=True)
    ]
    values = np.array([line.value for line in votes])
    first = (
        f"The first {len(rounds)} of {len(picks)} are shown." if len(picks) > len(rounds) else ""
    )
    lines, formula = list(votes), r"V_c = \sum_{t:\, h_t(x) = c} \alpha_t"
    is_long = max(map(len, backing)) > MAX_TERMS + 1
    remark = "The last term of a long sum stands for the other rounds." if is_long else ""
    if len(labels) == 2:
        lines.append(Line("Σ α h", number(values[1]) - values[0]))
        remark = sentences(remark, f"h is +1 for {labels[1]} and −1 for {labels[0]}.")
    last, probabilities = _probability_step(labels, values)
    prediction, tie = verdict(model, probabilities)
    sentence = (
        f"{prediction} is picked by {len(backing[probabilities.argmax()])} of "
        f"{counted(len(picks), 'tree')}, with {show(values.max())} of the "
        f"{show(values.sum())} votes.{tie}"
    )
    steps = [
        Step("Ask each round's tree", table=table, remark=first),
        Step("Add up the α of the trees that pick each class", formula, lines, remark=remark),
        last,
    ]
    return Explanation(sentence, steps, prediction, probabilities.tolist())


def _probability_step(labels: list[str], votes: Floats) -> tuple[Step, Floats]:
    factor, total_alpha = len(labels) / (len(labels) - 1) ** 2, votes.sum() or 1.0
    # Votes that tie on paper must tie here too.
    votes = np.where(
        level_ties(votes / total_alpha) == votes.max() / total_alpha, votes.max(), votes
    )
    powers = [exp(number(factor) * vote / total_alpha) for vote in votes]
    lines, probabilities = normalised(labels, powers)
    formula = r"P(c) \propto \exp\left(\frac{K}{(K - 1)^2} \cdot \frac{V_c}{\sum_t \alpha_t}\right)"
    remark = (
        "This is scikit-learn's rule. It ranks rows as the vote does, but never comes near 0 or 1, "
        "so don't read it as a true probability."
    )
    return Step("Turn the votes into probabilities", formula, lines, remark=remark), probabilities
