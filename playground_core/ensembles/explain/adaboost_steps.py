"""The trace of AdaBoost: each round's error, its weight α, and the rows' new weights."""

from dataclasses import replace
from functools import cache

import numpy as np

from playground_core.ensembles.adaboost import AdaBoostClassifier
from playground_core.ensembles.explain.rounds import rule_of, staged_errors
from playground_core.explanation.arithmetic import Expression, exp, ln, number
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.phrases import counted, sentences, short_total, shortening_remark
from playground_core.explanation.tabulate import row_numbers, rows_remark, shown_rows, table_of
from playground_core.explanation.trace import Rerun, Snapshot, Trace, trace
from playground_core.formatting import show
from playground_core.trees.inputs import as_labels
from playground_core.validation.checks import Array, Bools, Floats


@trace.register
def _trace(model: AdaBoostClassifier, X: Array, y: Array, names: Names) -> Trace:
    matrix, targets = model.encode_with_targets(X, y)
    rounds, truth = Rerun(lambda: model.boost(matrix, targets)), as_labels(targets)
    committee, errors = model.committee_, cache(lambda: staged_errors(model, X, y))

    def weights_after(count: int) -> Floats:
        if count == model.n_iter_:
            return committee.weights
        return rounds[count - 1].weights if count else np.full(len(truth), 1 / len(truth))

    def snapshot(count: int) -> Snapshot:
        state = model.reduced_to(count)
        state.committee_ = replace(state.committee_, weights=weights_after(count))
        if count == 0:
            caption = "Every row has the same weight, and no tree has voted yet."
            return Snapshot(state, 0, 1 - state.score(X, y), caption, ("Start",))
        error, alpha = committee.errors[count - 1], committee.alphas[count - 1]
        stages: tuple[str, ...] = ("Fit", "Error")
        outcome = "It is no better than a guess, so boosting stops."
        if not error:
            outcome = "It makes no mistake, so it decides alone."
        elif alpha:
            stages = ("Fit", "Error", "Weight", "Reweight")
            outcome = f"So α = {show(alpha)}, and the rows that it gets wrong gain weight."
        rule = rule_of(model, committee.trees.tree(count - 1), names)
        caption = f"Round {count}: “{rule}” has ε = {show(error)}. {outcome}"
        return Snapshot(state, count, float(errors()[count - 1]), caption, stages)

    def calculation(count: int) -> Explanation:
        w, tree = weights_after(count - 1), committee.trees.tree(count - 1)
        picks = tree.outcome[tree.ends(matrix)[0]].argmax(axis=1)
        shown, wrong = shown_rows(len(w)), picks != truth
        table = table_of(
            row_numbers(names, shown),
            ("Class", map(str, model.classes_[truth[shown]])),
            ("Weight", w[shown].tolist()),
            ("Tree says", [f"{model.classes_[picks[i]]}{' ✗' if wrong[i] else ''}" for i in shown]),
        )
        rule = rule_of(model, tree, names)
        criterion = {"gini": "Gini impurity", "error": "error"}.get(model.criterion, "entropy")
        remark = sentences(
            f"Its splits give the lowest weighted {criterion}: “{rule}”.",
            "An exercise may ask for the lowest weighted error, which can give another tree."
            if model.criterion != "error"
            else "",
            f"The first {len(shown)} of {len(w):,} rows are shown." if rows_remark(len(w)) else "",
        )
        fitted = Step("Grow a tree on the weighted rows", table=table, remark=remark)
        return _round(model, count, fitted, w, wrong, names)

    return Trace("rounds", "training error", range(model.n_iter_ + 1), snapshot, calculation)


def _round(
    model: AdaBoostClassifier, count: int, fitted: Step, w: Floats, wrong: Bools, names: Names
) -> Explanation:
    missed, alphas = w[wrong], model.committee_.alphas
    error = Line("ε", short_total(missed, missed.item))
    formula = r"\varepsilon = \sum_{\text{wrong}} w_i"
    remark = shortening_remark(len(missed), "row")
    steps = [fitted, Step("Add up the weight of its mistakes", formula, [error], remark=remark)]
    opening = f"Round {count}'s tree gets {counted(len(missed), 'row')} wrong"
    reached = {lambda state: state.committee_.errors[-1]: error.value, "committee_.weights": w}
    if not len(missed):
        sentence = f"{opening}. Its α would be infinite, so it decides alone, and boosting stops."
        return Explanation(sentence, steps, reached=reached)
    if not alphas[count - 1]:
        sentence = f"{opening}, which is no better than a guess. Its α is 0, and boosting stops."
        return Explanation(sentence, steps, reached=reached)

    weighted = _alpha_step(model, error.value)
    alpha = weighted.lines[0].value
    reweighted, weights = _reweight_steps(w, wrong, error.value, alpha, names)
    reached |= {lambda state: state.committee_.alphas[-1]: alpha, "committee_.weights": weights}
    sentence = f"{opening}, so ε = {show(error.value)} and α = {show(alpha)}."
    given = [Line("η", number(model.learning_rate))] if model.learning_rate != 1 else []
    return Explanation(sentence, [*steps, weighted, *reweighted], reached=reached, given=given)


def _alpha_step(model: AdaBoostClassifier, error: float) -> Step:
    n_classes, rate = len(model.classes_), model.learning_rate
    odds: Expression = ln((number(1) - error) / error)
    formula = r"\ln \frac{1 - \varepsilon}{\varepsilon}"
    if n_classes > 2:
        odds, formula = odds + ln(number(n_classes) - 1), rf"\left({formula} + \ln(K - 1)\right)"
    alpha = odds / 2 if rate == 1 else number(rate) * odds / 2
    alpha = alpha.with_mistake(CommonMistake.DOUBLE_ALPHA, number(rate) * odds)
    formula = (r"\alpha = \tfrac12 " if rate == 1 else r"\alpha = \eta \cdot \tfrac12 ") + formula
    remark = "scikit-learn and some books leave out the ½. That changes no prediction."
    return Step("Find the tree's weight α", formula, [Line("α", alpha)], remark=remark)


def _reweight_steps(
    w: Floats, wrong: Bools, error: float, alpha: float, names: Names
) -> tuple[list[Step], Floats]:
    up, down = Line("if wrong", exp(alpha)), Line("if right", exp(-alpha))
    whole = Line("Z", number(error) * up.value + (number(1) - error) * down.value)
    factors, shown = [up.value if miss else down.value for miss in wrong], shown_rows(len(w))
    table = table_of(
        row_numbers(names, shown),
        ("Weight", w[shown].tolist()),
        ("Factor", factors[: len(shown)]),
        ("New weight", [number(w[i]) * factors[i] / whole.value for i in shown]),
    )
    formula = r"Z = \varepsilon \, e^{\alpha} + (1 - \varepsilon) \, e^{-\alpha}"
    update = r"w_i \leftarrow w_i \, e^{\pm\alpha} / Z"
    remark = "Dividing by Z makes the weights add up to 1 again."
    steps = [
        Step("Find the factors, and the weights' new total", formula, [up, down, whole]),
        Step("Reweight the rows", update, table=table, remark=remark),
    ]
    return steps, w * factors / whole.value
