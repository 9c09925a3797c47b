"""PCA before the model: its charts and its calculation."""

import numpy as np

from playground_core.decomposition import PCA, component_name
from playground_core.explanation.phrases import sentences
from playground_core.explanation.training_steps import explain_steps
from playground_core.formatting import show
from playground_core.lab.experiment.dataset.projection import Projection
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.diagrams import components
from playground_core.lab.views.blocks import PAUSE, Blocks, Chart, explanation_steps
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Ints

_MAX_FEATURES = 12
_MAX_COMPONENTS = 6
_MAX_SCORED_ROWS = 12
_ENOUGH = 0.9


def _projection(context: FitContext) -> Projection:
    assert context.dataset.projection is not None
    return context.dataset.projection


def _strongest(pca: PCA) -> Ints:
    """The features with the largest loadings on the first two components."""
    lengths = np.linalg.norm(pca.components_[:2], axis=0)
    return np.sort(np.argsort(-lengths, kind="stable")[:_MAX_FEATURES])


def marks(context: FitContext) -> list[Spec]:
    if len(context.dataset.axes) < 2:
        return []
    pca, names = _projection(context).pca, context.fit.before_pca.base_names
    return components.feature_arrows(pca, context.scene, _strongest(pca).tolist(), names)


def panel(context: FitContext) -> Blocks:
    dataset, projection = context.dataset, _projection(context)
    pca, kept, names = projection.pca, len(dataset.features), context.fit.before_pca.base_names
    enough = 1 + int(np.sum(pca.explained_variance_ratio_.cumsum() < _ENOUGH - 1e-12))
    verdict = sentences(
        f"Keeping {kept} of {text.count(pca.n_components_, 'component')} keeps "
        f"{text.percent(projection.share(kept))} of the variance.",
        f"It takes {enough} to keep {_ENOUGH:.0%}." if enough != kept else "",
    )
    scree = Chart("scree", components.scree(pca, kept), verdict, 220)
    table = text.stack(text.paragraph(verdict), text.title("Loadings"), *_loadings(context))
    if len(names) != 2:
        yield from (scree, table)
        return
    rows = projection.inputs(dataset.as_given.X[dataset.train])
    drops = "Each row is projected at a right angle onto PC1, the direction of most variance."
    yield Chart("projection", components.projection(pca, rows, names), drops, 260)
    yield text.note(f"{drops} An arrow is two standard deviations long.")
    yield from (table, scree)  # Two bars say less than the table does.


def _loadings(context: FitContext) -> list[text.Html]:
    pca, names = _projection(context).pca, context.fit.before_pca.base_names
    has_arrows, order = len(context.dataset.axes) == 2, _strongest(pca).tolist()
    listed = [*order, *(at for at in range(len(names)) if at not in order)]
    labels = [
        (f"{place}. " if has_arrows and at in order else "") + text.shorten(names[at], 30)
        for place, at in enumerate(listed, 1)
    ]
    columns = {"feature": [*labels, "variance", "share"]}
    for at in range(min(max(len(context.dataset.features), 2), pca.n_components_, _MAX_COMPONENTS)):
        loadings = [text.decimal(loading, 4) for loading in pca.components_[at, listed]]
        share = text.percent(pca.explained_variance_ratio_[at])
        columns[component_name(at)] = [*loadings, show(pca.explained_variance_[at]), share]
    remark = sentences(
        "A component is the sum of its loadings times the centred features.",
        "On the plot, each numbered arrow shows how a row moves as that feature rises."
        if has_arrows
        else "",
        "′ marks a scaled feature." if context.fit.before_pca.scaler else "",
        text.first_few(_MAX_COMPONENTS, len(context.dataset.features), "components"),
    )
    totals, is_part = (
        range(len(listed), len(listed) + 2),
        len(context.dataset.features) > _MAX_COMPONENTS,
    )
    return [text.table(columns, totals, is_part=is_part), text.note(remark)]


def calculation_panel(context: FitContext) -> Blocks:
    dataset, before = context.dataset, context.fit.before_pca
    explanation = context.cached(
        "pca-sums",
        lambda: explain_steps(_projection(context).pca, before.X_train, None, before.names)[0],
    )
    rows = "rows" if dataset.task == "cluster" else "training rows"
    yield text.paragraph(f"PCA sees only the {rows}' features. {explanation.sentence}")
    yield PAUSE
    yield from explanation_steps(explanation.steps)
    first = dataset.train[:_MAX_SCORED_ROWS]
    scores = {"Row": (dataset.rows[first] + 1).tolist()} | {
        column.name: np.where(abs(values) > 1e-12 * np.ptp(column.values), values, 0).tolist()
        for column in dataset.features[:_MAX_COMPONENTS]
        for values in [column.values[first]]
    }
    yield text.title(f"{len(explanation.steps) + 1}. Project the rows")
    yield text.table(scores, is_part=len(first) < len(dataset.train))
    yield text.note("Click a point on the plot to see its own calculation.")
