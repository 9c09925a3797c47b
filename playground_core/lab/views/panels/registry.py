"""Every panel, and which of them a model offers under each tab."""

from collections.abc import Callable
from dataclasses import dataclass

from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot.overlays import View
from playground_core.lab.views import hiding
from playground_core.lab.views.blocks import Blocks
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.hiding import AnswerKind, Reveals
from playground_core.lab.views.panels import share
from playground_core.lab.views.panels.how import about, code
from playground_core.lab.views.panels.model import (
    bayes,
    cluster,
    curves,
    dendrogram,
    discriminant,
    kernel_trick,
    losses,
    neighbors,
    network,
    pca,
    starts,
    svm,
)
from playground_core.lab.views.panels.model.linear import (
    contours,
    equation,
    inference,
    own_line,
    perceptron,
    straight_line,
)
from playground_core.lab.views.panels.model.trees import adaboost, ensemble, pruning, split, tree
from playground_core.lab.views.panels.play import play
from playground_core.lab.views.panels.scores import (
    bootstrap,
    confusion,
    cross_validation,
    diagnostics,
    learning_curves,
    profiles,
    regression,
    roc,
    standard_errors,
    truth,
)
from playground_core.lab.views.panels.why import importance, practice, prediction
from playground_core.validation.checks import Floats


@dataclass(frozen=True)
class Panel:
    label: str
    draw: Callable[[FitContext], Blocks]
    # What it adds to the plane of the plotted features while it is open.
    marks: Callable[[FitContext], list[Spec]] | None = None
    # What it adds to any other plot, given where the rows are. With no `marks`, to the plane too.
    row_marks: Callable[[FitContext, Floats], list[Spec]] | None = None
    # Whether the panel and the plot show the user's own line, if there is one, instead of the fit.
    takes_line: bool = False
    # How it changes the model's own picture while it is open.
    view: Callable[[FitContext, View], View] = lambda context, view: view
    # With no declaration, it is hidden whenever anything is.
    reveals: Reveals | None = None
    # Whether it speaks of something that is drawn only on the plane.
    needs_plane: bool = False


_WEIGHTS = Reveals(AnswerKind.WEIGHTS, AnswerKind.BOUNDARY)
_STRUCTURE = Reveals(AnswerKind.STRUCTURE, AnswerKind.BOUNDARY)
_LOSS = Reveals(AnswerKind.LOSS, AnswerKind.MAIN_SCORES | AnswerKind.BOUNDARY)
_TUNING = Reveals(AnswerKind.BEST_SETTING, AnswerKind.MAIN_SCORES)
_FIT_AND_LOSS = Reveals(also=AnswerKind.MAIN_SCORES | AnswerKind.LOSS | AnswerKind.MODEL)
_BEST_SIZE = Reveals(
    AnswerKind.BEST_SETTING | AnswerKind.LOSS, AnswerKind.MAIN_SCORES | AnswerKind.MODEL
)
_SCORES_AND_PICTURES = Reveals(also=AnswerKind.OTHER_SCORES | AnswerKind.BOUNDARY)

PANELS = {
    "equation": Panel("Equation", equation.equation_panel, reveals=_WEIGHTS),
    "straight-line": Panel("Why not a line?", straight_line.panel, reveals=_SCORES_AND_PICTURES),
    "inference": Panel(
        "Inference", inference.panel, inference.marks, needs_plane=True, reveals=_FIT_AND_LOSS
    ),
    "loss": Panel("Loss curve", equation.loss_panel, reveals=_LOSS),
    "losses": Panel("Loss by margin", losses.panel, reveals=_LOSS),
    "path": Panel(
        "Regularisation path", equation.path_panel, reveals=Reveals(also=AnswerKind.MODEL)
    ),
    "contours": Panel("Contours", contours.panel, reveals=_FIT_AND_LOSS),
    own_line.ID: Panel(
        "Your line",
        own_line.panel,
        own_line.first_handles,
        needs_plane=True,
        takes_line=True,
        reveals=Reveals(
            also=AnswerKind.MAIN_SCORES | AnswerKind.CONFUSION | AnswerKind.LOSS | AnswerKind.MODEL
        ),
    ),
    "basis": Panel("Basis functions", curves.basis_panel, reveals=_STRUCTURE),
    "posterior": Panel(
        "Prior and posterior",
        curves.posterior_panel,
        reveals=Reveals(AnswerKind.STRUCTURE, AnswerKind.BOUNDARY | AnswerKind.OTHER_SCORES),
    ),
    "choose-k": Panel("Choose k", neighbors.panel, reveals=_TUNING),
    "bells": Panel(
        "Gaussians", bayes.gaussians_panel, bayes.drawn_points, needs_plane=True, reveals=_STRUCTURE
    ),
    "factors": Panel("Factors", bayes.factors_panel, reveals=_STRUCTURE),
    "likelihoods": Panel("Likelihoods", bayes.likelihoods_panel, reveals=_STRUCTURE),
    "fisher": Panel(
        "Fisher's direction",
        discriminant.fisher_panel,
        discriminant.fisher_marks,
        needs_plane=True,
        reveals=_WEIGHTS,
    ),
    "clouds": Panel(
        "Means, covariance", discriminant.distributions_panel, needs_plane=True, reveals=_STRUCTURE
    ),
    "margin": Panel("Margin", svm.margin_panel, needs_plane=True, reveals=_STRUCTURE),
    "lift": Panel("Kernel trick", kernel_trick.panel, reveals=_SCORES_AND_PICTURES),
    "tube": Panel("Tube", svm.tube_panel, needs_plane=True, reveals=_STRUCTURE),
    "tree": Panel("Tree", tree.tree_panel, tree.chosen_marks, tree.chosen_rows, reveals=_STRUCTURE),
    "split": Panel(
        "Why this split?",
        split.panel,
        split.marks,
        tree.chosen_rows,
        reveals=Reveals(AnswerKind.SPLIT_GAINS, AnswerKind.TRAINING_STEPS | AnswerKind.MODEL),
    ),
    "prune": Panel("Prune", pruning.panel, tree.chosen_marks, tree.chosen_rows, reveals=_BEST_SIZE),
    "rules": Panel("Rules", tree.rules_panel, reveals=_STRUCTURE),
    "members": Panel(
        "Trees",
        ensemble.members_panel,
        needs_plane=True,
        view=ensemble.members_view,
        reveals=_STRUCTURE,
    ),
    "out-of-bag": Panel(
        "Out-of-bag", ensemble.out_of_bag_panel, reveals=Reveals(also=AnswerKind.OTHER_SCORES)
    ),
    "importance": Panel("Feature importance", importance.panel, reveals=_SCORES_AND_PICTURES),
    "stability": Panel(
        "Tree against forest", ensemble.stability_panel, reveals=_SCORES_AND_PICTURES
    ),
    "stages": Panel(
        "Stages", ensemble.stages_panel, reveals=Reveals(AnswerKind.LOSS, AnswerKind.MODEL)
    ),
    "rounds": Panel(
        "Rounds",
        adaboost.rounds_panel,
        reveals=Reveals(AnswerKind.STRUCTURE, AnswerKind.OTHER_SCORES | AnswerKind.BOUNDARY),
    ),
    "vote-margins": Panel(
        "Vote margins",
        adaboost.margins_panel,
        reveals=Reveals(also=AnswerKind.CONFUSION | AnswerKind.MODEL),
    ),
    "updates": Panel(
        "Updates",
        perceptron.panel,
        reveals=Reveals(
            AnswerKind.WEIGHTS,
            AnswerKind.OTHER_SCORES | AnswerKind.TRAINING_STEPS | AnswerKind.BOUNDARY,
        ),
    ),
    "network": Panel(
        "Network", network.panel, needs_plane=True, view=network.view, reveals=_WEIGHTS
    ),
    "epochs": Panel("Loss curve", network.loss_panel, reveals=_LOSS),
    "elbow": Panel("Choose k", cluster.elbow_panel, reveals=_TUNING),
    "starts": Panel("Starts", starts.panel, reveals=_FIT_AND_LOSS),
    "bic": Panel("Choose k", cluster.bic_panel, reveals=_TUNING),
    "reach": Panel("Choose ε", cluster.radius_panel, reveals=Reveals()),
    "dendrogram": Panel(
        "Dendrogram", dendrogram.panel, row_marks=dendrogram.marks, reveals=_STRUCTURE
    ),
    "cuts": Panel("Choose k", cluster.cuts_panel, reveals=_BEST_SIZE),
    "silhouette": Panel(
        "Silhouettes",
        cluster.silhouette_panel,
        reveals=Reveals(AnswerKind.MAIN_SCORES, AnswerKind.BOUNDARY),
    ),
    "pca": Panel(
        "PCA", pca.panel, pca.marks, needs_plane=True, reveals=Reveals(AnswerKind.COMPONENTS)
    ),
    "pca-sums": Panel(
        "PCA step by step", pca.calculation_panel, reveals=Reveals(also=AnswerKind.COMPONENTS)
    ),
    "pca-about": Panel("The idea of PCA", about.pca_panel, reveals=Reveals()),
    "3d": Panel(
        "3-D", regression.space_panel, needs_plane=True, reveals=Reveals(also=AnswerKind.BOUNDARY)
    ),
    "confusion": Panel(
        "Confusion matrix",
        confusion.confusion_panel,
        takes_line=True,
        reveals=Reveals(AnswerKind.CONFUSION, AnswerKind.MAIN_SCORES),
    ),
    "errors": Panel(
        "Residuals",
        regression.errors_panel,
        row_marks=diagnostics.marks,
        takes_line=True,
        reveals=Reveals(AnswerKind.MAIN_SCORES | AnswerKind.LOSS, AnswerKind.BOUNDARY),
    ),
    "groups": Panel(
        "Clusters",
        lambda context: profiles.panel(context, cluster.best_k_button),
        # The means in the profile are the centroids.
        reveals=Reveals(AnswerKind.STRUCTURE, AnswerKind.MAIN_SCORES | AnswerKind.MODEL),
    ),
    "threshold": Panel(
        "ROC and threshold",
        roc.panel,
        reveals=Reveals(AnswerKind.ROC, AnswerKind.CONFUSION | AnswerKind.OTHER_SCORES),
    ),
    "variance": Panel("Bootstrap", bootstrap.panel, bootstrap.marks, reveals=_SCORES_AND_PICTURES),
    truth.ID: Panel(
        "True function",
        truth.panel,
        truth.marks,
        needs_plane=True,
        reveals=Reveals(also=AnswerKind.MAIN_SCORES | AnswerKind.CONFUSION | AnswerKind.BOUNDARY),
    ),
    "folds": Panel(
        "Cross-validation",
        cross_validation.panel,
        row_marks=cross_validation.marks,
        reveals=Reveals(AnswerKind.CROSS_VALIDATION),
    ),
    "curves": Panel(
        "Learning curves",
        learning_curves.panel,
        reveals=Reveals(AnswerKind.BEST_SETTING, AnswerKind.CROSS_VALIDATION),
    ),
    "why": Panel(
        "One point",
        prediction.panel,
        prediction.marks,
        prediction.row_marks,
        takes_line=True,
        reveals=Reveals(AnswerKind.PREDICTION, AnswerKind.MODEL | AnswerKind.COMPONENTS),
    ),
    "practice": Panel(
        "Practice",
        practice.panel,
        practice.marks,
        prediction.starred_row,
        reveals=Reveals(also=AnswerKind.WEIGHTS | AnswerKind.STRUCTURE | AnswerKind.SPLIT_GAINS),
    ),
    "play": Panel(
        "Play",
        play.panel,
        reveals=Reveals(
            AnswerKind.TRAINING_STEPS,
            AnswerKind.MAIN_SCORES | AnswerKind.LOSS | AnswerKind.MODEL | AnswerKind.SPLIT_GAINS,
        ),
    ),
    "about": Panel("The idea", lambda context: about.describe(context.recipe), reveals=Reveals()),
    "code": Panel("The code", code.panel, reveals=Reveals()),
    "share": Panel(
        "Share",
        lambda context: share.panel(context.of_the_fit, on_offer(context)),
        reveals=Reveals(),
    ),
}
hiding.declare({id: panel.reveals for id, panel in PANELS.items()})
SCORE_PANELS = {
    "classify": ("confusion", "threshold", "folds", "curves", "variance"),
    "regress": ("errors", "folds", "curves", "variance"),
    "cluster": ("groups",),
}


def tabs(context: FitContext) -> dict[str, tuple[str, ...]]:
    """Each tab's label, and the ids of the panels under it."""
    if "tabs" not in context.per_screen:
        context.per_screen["tabs"] = _tabs(context)
    return context.per_screen["tabs"]


def _tabs(context: FitContext) -> dict[str, tuple[str, ...]]:
    own = list(context.fit.entry.picture.panels)
    if context.dataset.is_on_a_line:
        own += context.fit.entry.picture.line_panels
    has_pca = context.dataset.projection is not None
    grouped = {
        "Model": (*own, "losses", own_line.ID, "3d", "pca"),
        "Scores": (*SCORE_PANELS[context.dataset.task], "inference", truth.ID),
        "Why": ("why", "practice", "importance", "pca-sums"),
        "Play": ("play",),
        "How it works": ("about", "code", "pca-about"),
        "Share": ("share",),
    }
    applies = {
        own_line.ID: own_line.is_offered(context),
        "losses": losses.is_offered(context),
        "inference": standard_errors.has_formula(context),
        "3d": context.dataset.task == "regress" and len(context.dataset.axes) == 2,
        truth.ID: context.dataset.has_truth,
        "importance": context.dataset.task != "cluster" and not context.dataset.is_text,
        **dict.fromkeys(("pca", "pca-sums", "pca-about"), has_pca),
    }
    offered = {
        tab: tuple(id for id in ids if applies.get(id, True)) for tab, ids in grouped.items()
    }
    return {tab: ids for tab, ids in offered.items() if ids}


def label_of(context: FitContext, id: str) -> str:
    if id == truth.ID and context.dataset.task == "classify":
        return "Bayes boundary"
    return PANELS[id].label


def on_offer(context: FitContext) -> dict[str, str]:
    """The label of each panel that this model has, with its tab's."""
    return {
        id: tab if PANELS[id].label == tab else f"{tab}: {label_of(context, id)}"
        for tab, ids in tabs(context).items()
        for id in ids
        if id != "share"
    }
