"""The panels beside the plot. Only the open one is computed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.overlays import View
from playground_core.lab.views import forms, presenting, score_form, withheld
from playground_core.lab.views.blocks import (
    PAUSE,
    Block,
    Blocks,
    Box,
    form,
    until_refused,
)
from playground_core.lab.views.context import FitContext, Postponed
from playground_core.lab.views.panels import (
    about,
    adaboost,
    bayes,
    cluster,
    code,
    components,
    contours,
    curves,
    dendrogram,
    discriminant,
    ensemble,
    factors,
    folds,
    inference,
    influence,
    lift,
    linear,
    neighbors,
    network,
    own_line,
    perceptron,
    play,
    practice,
    profiles,
    pruning,
    regression,
    scores,
    share,
    split,
    straight_line,
    svm,
    threshold,
    tree,
    truth,
    why,
)
from playground_core.refusal import Refusal


@dataclass(frozen=True)
class Panel:
    label: str
    draw: Callable[[FitContext], Blocks]
    # What it adds to the plot while it is open.
    marks: Callable[[FitContext], list[Spec]] = lambda context: []
    # Whether it is about the user's own line, once there is one. The plot then is too.
    takes_line: bool = False
    # How it changes the model's own picture while it is open.
    view: Callable[[FitContext, View], View] = lambda context, view: view


PANELS = {
    "equation": Panel("Equation", linear.equation_panel),
    "straight-line": Panel("Why not a line?", straight_line.panel),
    "inference": Panel("Inference", inference.panel, inference.marks),
    "loss": Panel("Loss", linear.loss_panel),
    "path": Panel("Path", linear.path_panel),
    "contours": Panel("Contours", contours.panel),
    own_line.ID: Panel("Your line", own_line.panel, own_line.first_handles, takes_line=True),
    "choose-k": Panel("Choose k", neighbors.panel),
    "bells": Panel("Bell curves", bayes.bells_panel, bayes.drawn_points),
    "factors": Panel("Factors", factors.panel),
    "likelihoods": Panel("Likelihoods", bayes.likelihoods_panel),
    "fisher": Panel("Fisher's direction", discriminant.fisher_panel, discriminant.fisher_marks),
    "clouds": Panel("Means, covariance", discriminant.clouds_panel),
    "margin": Panel("Margin", svm.margin_panel),
    "lift": Panel("Kernel trick", lift.panel),
    "tube": Panel("Tube", svm.tube_panel),
    "tree": Panel("Tree", tree.tree_panel, tree.chosen_marks),
    "split": Panel("Why this split?", split.panel, split.marks),
    "prune": Panel("Prune", pruning.panel, tree.chosen_marks),
    "rules": Panel("Rules", tree.rules_panel),
    "members": Panel("Trees", ensemble.members_panel, view=ensemble.members_view),
    "out-of-bag": Panel("Out-of-bag", ensemble.out_of_bag_panel),
    "importance": Panel("Importance", influence.panel),
    "stability": Panel("Resample", ensemble.stability_panel),
    "stages": Panel("Stages", ensemble.stages_panel),
    "rounds": Panel("Rounds", adaboost.rounds_panel),
    "vote-margins": Panel("Vote margins", adaboost.margins_panel),
    "updates": Panel("Updates", perceptron.panel),
    "network": Panel("Network", network.panel, view=network.view),
    "epochs": Panel("Loss", network.loss_panel),
    "elbow": Panel("Choose k", cluster.elbow_panel),
    "bic": Panel("Choose k", cluster.bic_panel),
    "reach": Panel("Choose ε", cluster.reach_panel),
    "dendrogram": Panel("Dendrogram", dendrogram.panel, dendrogram.marks),
    "cuts": Panel("Choose k", cluster.cuts_panel),
    "silhouette": Panel("Silhouettes", cluster.silhouette_panel),
    "pca": Panel("PCA", components.panel, components.marks),
    "pca-sums": Panel("PCA's working", components.sums_panel),
    "pca-about": Panel("The idea of PCA", components.about_panel),
    "3d": Panel("3-D", regression.space_panel),
    "confusion": Panel("Mistakes", scores.confusion_panel, takes_line=True),
    "errors": Panel("Errors", regression.errors_panel, takes_line=True),
    "groups": Panel("Clusters", profiles.panel),
    "threshold": Panel("Threshold", threshold.panel),
    "variance": Panel("Bias, variance", regression.variance_panel, regression.resampled_fits),
    truth.ID: Panel("Truth", truth.panel, truth.marks),
    "folds": Panel("Folds", folds.panel, folds.marks),
    "curves": Panel("Curves", curves.panel),
    "why": Panel("One point", why.panel, why.marks, takes_line=True),
    "practice": Panel("Practice", practice.panel, practice.marks),
    "play": Panel("Play", play.panel),
    "about": Panel("The idea", lambda context: about.describe(context.fit.entry)),
    "code": Panel("The code", code.panel),
    "share": Panel("Share", lambda context: share.panel(context.of_the_fit, on_offer(context))),
}
# More than this would crowd a row of segments, or wrap it, so they become a menu.
_LETTERS_IN_A_ROW = 44
_SCORES = {
    "classify": ("confusion", "threshold", "folds", "curves"),
    "regress": ("errors", "variance", "folds", "curves"),
    "cluster": ("groups",),
}


def tabs(context: FitContext) -> dict[str, tuple[str, ...]]:
    """Each tab's label, and the ids of the panels under it."""
    has_surface = context.dataset.task == "regress" and len(context.dataset.axes) == 2
    on_a_line = context.fit.entry.line_panels * context.dataset.is_on_a_line
    own = context.fit.entry.panels + on_a_line + (own_line.ID,) * own_line.is_offered(context)
    own += ("inference",) * inference.is_offered(context)
    has_columns = context.dataset.task != "cluster" and not context.dataset.is_text
    has_pca = context.dataset.projection is not None
    return {
        "Model": (*own, *["3d"] * has_surface, *["pca"] * has_pca),
        "Scores": _SCORES[context.dataset.task] + (truth.ID,) * context.dataset.has_truth,
        "Why": ("why", "practice", *["importance"] * has_columns, *["pca-sums"] * has_pca),
        "Play": ("play",),
        "How it works": ("about", "code", *["pca-about"] * has_pca),
        "Share": ("share",),
    }


def on_offer(context: FitContext) -> dict[str, str]:
    """The label of each panel that this model has, with its tab's."""
    return {
        id: tab if PANELS[id].label == tab else f"{tab}: {PANELS[id].label}"
        for tab, ids in tabs(context).items()
        for id in ids
        if id != "share"
    }


def open_id(context: FitContext, named: str | None = None) -> str:
    """The panel that the link names or, if this model has none such, its own first."""
    offered = [*on_offer(context), *["share"] * (not context.state.is_presenting)]
    named = context.recipe["panel"] if named is None else named
    wanted = named or ("why" if context.recipe["probe"] else None)
    return wanted if wanted in offered else offered[0]


def view(context: FitContext) -> View:
    pair = svm.chosen_pair(context) if context.fit.entry.score == "margin" else 0
    has_overlay, id = not withheld.hides(context, withheld.OVERLAY), _pictured_id(context)
    usual = View(context.recipe.threshold, pair, has_overlay=has_overlay)
    return usual if withheld.hides(context, id) else PANELS[id].view(context, usual)


def _pictured_id(context: FitContext) -> str:
    """Share keeps the plot as the last panel left it, since that is the picture to export."""
    if open_id(context) == "share":
        return open_id(context, context.state.choices.get("own.last-panel") or "")
    return open_id(context)


def pictured(context: FitContext) -> FitContext:
    """The one model that the plot, the scores and the open panel are about."""
    takes_line = PANELS[_pictured_id(context)].takes_line
    return own_line.in_place_of_the_fit(context) if takes_line else context


def marks(context: FitContext) -> list[Spec]:
    return [*_own_marks(context), *truth.on_plot(context, _pictured_id(context) == truth.ID)]


def _own_marks(context: FitContext) -> list[Spec]:
    ids = [_pictured_id(context)]
    if open_id(context) == "share":  # Some panels hide the clicked point and the lit node.
        ids += ["why"] if context.set_aside else ["why", tabs(context)["Model"][0]]
    for id in ids:
        with suppress(Refusal, Postponed):  # The panel itself will say why.
            if withheld.hides(context, id):
                return why.bare_marks(context)
            if found := PANELS[id].marks(context):
                return list(found)
    return []


def _score_chooser(context: FitContext, current: str) -> Spec | None:
    task = context.dataset.task
    if task == "cluster" or current not in _SCORES[task]:
        return None
    has_threshold = current == "threshold" and len(context.fit.labels) == 2
    fields = score_form.score_fields(context, context.dataset, always_positive=has_threshold)
    has_costs = context.recipe["score"] == "cost" and not has_threshold
    return forms.row(*fields, *(score_form.cost_fields(context) if has_costs else ()))


def _chooser(context: FitContext, current: str) -> Block:
    if context.state.is_presenting:
        menu = forms.choice("panel", "Panel", on_offer(context), current, bare=True)
        chooser = form(forms.row(menu, presenting.size_button(context)))
        return Box("whole" if presenting.is_whole(context) else "card", [chooser])
    grouped = tabs(context)
    siblings = next(ids for ids in grouped.values() if current in ids)
    first_of_each = {ids[0]: label for label, ids in grouped.items()}
    within = {id: PANELS[id].label for id in siblings}
    kind = "segments" if sum(map(len, within.values())) <= _LETTERS_IN_A_ROW else "select"
    return form(
        forms.choice("panel", "Panel", first_of_each, siblings[0], "tabs", bare=True),
        forms.choice("panel", "View", within, current, kind, bare=kind == "segments")
        if len(within) > 1
        else None,
        _score_chooser(context, current),
    )


def show(context: FitContext) -> Blocks:
    current = open_id(context)
    yield _chooser(context, current)
    if withheld.hides(context, current):
        yield from withheld.stand_in()
        return
    if context.set_aside and current != own_line.ID:
        yield from own_line.reminder(context, PANELS[current].takes_line)
    yield PAUSE
    try:
        yield from until_refused(PANELS[current].draw(context), "info")
    except Postponed:
        yield text.stack(text.note("This updates when you let go."))
