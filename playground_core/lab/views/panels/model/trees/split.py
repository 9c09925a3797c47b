"""Why this split: every candidate at the chosen node, and a split of the user's own."""

import numpy as np

from playground_core import trees
from playground_core.formatting import show
from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, line, upright, xy
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.main_plot import overlays
from playground_core.lab.figures.palette import ACCENT, INK, STAR
from playground_core.lab.state import events
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Chart, explanation_steps, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.model.trees import tree
from playground_core.numerics.noise import first_least
from playground_core.trees.explain.candidates import Candidate, SplitReport
from playground_core.validation.checks import LARGEST_VALUE
from playground_core.validation.refusal import Refusal

_MAX_CURVES = 4
_MAX_STOPS = 200
_MAX_CATEGORIES = 40
_NO_TRIAL = -1


def _report(context: FitContext) -> SplitReport:
    fit, node = context.fit, tree.chosen_node(context).id
    return context.cached(
        "split",
        lambda: trees.why_this_split(fit.model, fit.X_train, fit.y_train, fit.names, node),
        node,
    )


def _feature(context: FitContext) -> tuple[int, Spec]:
    names = {_NO_TRIAL: "Choose a feature…"}
    names |= {found.feature: found.name for found in _report(context).candidates}
    return context.menu(
        "view.feature", "Split it yourself", "Try another split at this node.", names
    )


def _trial(context: FitContext) -> tuple[Candidate | None, float | None]:
    """The feature that the user is trying, and the threshold if it is a number."""
    if (feature := _feature(context)[0]) == _NO_TRIAL:
        return None, None
    candidate = _report(context).candidates[feature]
    if candidate.curve is None or not len(candidate.curve.thresholds):
        return candidate, None
    middle = candidate.curve.thresholds[len(candidate.curve.thresholds) // 2]
    return candidate, float(middle) if (typed := _typed(context)) is None else typed


def _typed(context: FitContext) -> float | None:
    number = parse_number(context.recipe["view.cut"] or "")
    return number if abs(number) < LARGEST_VALUE else None


def _cut_field(own: Candidate, threshold: float) -> Spec:
    assert own.curve is not None
    picks = np.linspace(0, len(own.curve.thresholds) - 1, _MAX_STOPS).round().astype(int)
    values = sorted({*own.curve.thresholds[picks].tolist(), threshold})
    digits = next((d for d in range(4, 17) if len({show(v, d) for v in values}) == len(values)), 17)
    return {
        "kind": "slider",
        "key": "view.cut",
        "label": "Threshold",
        "help": "Rows at or below this go left.",
        "stops": [[repr(value), show(value, digits)] for value in values],
        "value": repr(threshold),
    }


def _can_choose_sides(own: Candidate) -> bool:
    """Whether the user can choose which categories go left: only in a two-way split."""
    return len(own.groups) == 2 and 2 < sum(map(len, own.groups)) <= _MAX_CATEGORIES


def _left_field(context: FitContext, own: Candidate) -> Spec | None:
    if not _can_choose_sides(own):
        return None
    options = [[name, text.shorten(name, 40)] for name in sorted([*own.groups[0], *own.groups[1]])]
    left = context.recipe["view.left"]
    field = forms.field(context.recipe.controls["view.left"], "", kind="checks", options=options)
    return field | {"value": list(own.groups[0] if left is None else left)}


def marks(context: FitContext) -> list[Spec]:
    found, (candidate, threshold) = tree.chosen_marks(context), _trial(context)
    axes, fit = context.dataset.axes, context.fit
    is_plotted = candidate and candidate.feature in axes and fit.is_direct and not fit.scaler
    if candidate is None or threshold is None or not is_plotted:
        return found
    ends = np.reshape(context.scene.window, (2, 2)).copy()
    if context.scene.is_plain(fit):
        ends = trees.node_boxes(fit.model)[tree.chosen_node(context).id].clip(
            ends[:, :1], ends[:, 1:]
        )
    ends[across := axes.index(candidate.feature)] = threshold
    drag = forms.drags(events.DragCut(axis=across))
    return [
        *found,
        line(*xy(ends.T), INK, 3, "dash", "your split", legendrank=1500),
        overlays.handles(ends.mean(axis=1)[None], STAR, "", drag, ends.T),
    ]


def panel(context: FitContext) -> Blocks:
    fit, node, report = context.fit, tree.chosen_node(context), _report(context)
    own, threshold = _trial(context)
    yield form(tree.node_picker(context), forms.note(tree.describe(context, node)))
    yield text.stack(text.paragraph(report.sentence), _candidates_table(report))
    feature_field = _feature(context)[1]
    if own is None:
        yield form(feature_field)
        yield from _curves(
            report, sorted(report.candidates, key=lambda found: -np.nan_to_num(found.score))
        )
        yield from explanation_steps(report.steps)
        return
    sides = _left_field(context, own) if threshold is None else _cut_field(own, threshold)
    yield form(feature_field, sides)
    if threshold is not None and (typed := context.recipe["view.cut"]) and _typed(context) is None:
        raise Refusal(f"The threshold must be a number, not “{text.shorten(typed, 40)}”.")
    left = context.recipe["view.left"] if _can_choose_sides(own) else None
    trial = trees.try_split(
        fit.model, fit.X_train, fit.y_train, fit.names, node.id, own.feature, threshold, left
    )
    yield text.scores(
        (f"Your {report.score_name}", show(trial.score), True),
        ("The tree's choice", show(trial.best_score), False),
    )
    yield text.notice(f"{trial.question} {trial.sentence}", "info")
    yield from _curves(report, [own], threshold)
    yield from explanation_steps(trial.steps)


def _candidates_table(report: SplitReport) -> text.Html:
    found = report.candidates

    def question(one: Candidate) -> text.Html:
        star = "★ " if one.feature == report.winner else ""
        return text.joined(star, one.question or one.name, text.note(one.ineligible))

    columns: dict[str, list] = {"each feature's best split": list(map(question, found))}
    if "ratio" in report.score_name:
        columns["gain"] = [one.gain for one in found]
        columns["split info"] = [one.split_information for one in found]
    columns[report.score_name] = [one.score for one in found]
    for name in list(columns)[1:]:  # A feature that can't split the node has no score.
        columns[name] = ["" if np.isnan(value) else value for value in columns[name]]
    return text.table(columns, marked=[] if report.winner is None else [report.winner])


def _curves(report: SplitReport, candidates: list[Candidate], own: float | None = None) -> Blocks:
    """Score against threshold for each numeric feature, all on one scale."""
    curved = [
        (one, one.curve) for one in candidates if one.curve is not None and len(one.curve.scores)
    ]
    highest = max(
        (one.curve.scores.max(initial=0) for one in report.candidates if one.curve), default=0
    )
    for number, (one, curve) in enumerate(curved[:_MAX_CURVES]):
        every = len(curve.scores) // 600 + 1
        scores = np.where(curve.allowed, curve.scores, np.nan)
        mode = "lines+markers" if len(scores) < 25 else "lines"
        traces = [charts.curve(curve.thresholds[::every], scores[::every], ACCENT, 1.6, mode=mode)]
        if one.feature == report.winner:
            best = int(first_least(-scores))
            traces.append(charts.best_mark(curve.thresholds[best], scores[best], ""))
        shapes = [] if own is None else [upright(own, dash="dash")]
        up = axis(report.curve_name, range=[0, 1.15 * highest or 1])
        summary = f"The {report.curve_name} of each threshold on {one.name}."
        chart = figure(traces, axis(f"threshold on {one.name}"), up, shapes=shapes)
        yield Chart(f"thresholds-{number}", chart, summary, 150)
    if len(curved) > _MAX_CURVES:
        yield text.note("Choose any other feature under “Split it yourself” to see its curve.")
