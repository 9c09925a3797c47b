"""What each cluster is like, and how the clusters match known labels."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from playground_core.cluster import cluster_name
from playground_core.explanation.phrases import listed
from playground_core.lab.experiment.columns.identifiers import is_usable
from playground_core.lab.experiment.columns.summaries import Profile, profiles
from playground_core.lab.experiment.dataset.roles import is_real_table
from playground_core.lab.experiment.export.downloads import to_csv
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.palette import ACCENT, faded
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import PAUSE, Blocks, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.slow_work import Postponed
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import Ints
from playground_core.validation.refusal import Refusal

FILE_NAME = "cluster-profile.csv"
_MAX_CLUSTERS = 60
_MAX_UNFITTED = 20
_ABOVE = "#d99000"
# The tint is fullest at this many standard deviations from the overall mean.
_FAR = 1.5
_HOW_TO_READ = (
    "Each cell is a mean, or a category's share. Orange is above the value for all rows, and blue "
    "is below it."
)
# What fits a printed page.
_PRINTED_CLUSTERS, _PRINTED_FEATURES = 8, 12
# The means of a smaller cluster would give away an upload's rows.
_MIN_PRINTED_SIZE = 3


def panel(context: FitContext, best_k_button: Callable[[FitContext], Spec | None]) -> Blocks:
    first, *rest = context.cached("profiles", lambda: _tables(context))
    yield first
    yield PAUSE
    best_k = None
    if is_real_table(context.recipe, context.table):
        with suppress(Postponed, Refusal):  # Choose k says why.
            best_k = best_k_button(context)
    yield form(forms.row(best_k, forms.download("Profile as CSV", FILE_NAME)))
    yield text.stack(*rest)


def summary(context: FitContext) -> text.Html:
    """For a report: the largest clusters, by the features that tell them apart best."""
    features, labels = context.dataset.as_given.features, context.fit.model.labels_
    every, sizes = np.unique(labels, return_counts=True)
    if context.dataset.distances is not None:  # Its columns are its rows, so it has no features.
        names = np.array([column.name for column in features])
        members = [listed(names[labels == label], 30) for label in every]
        return text.table({"cluster": list(map(cluster_name, every)), "rows": members})
    order = np.argsort(-sizes, kind="stable")[:_PRINTED_CLUSTERS]
    if context.recipe.upload:
        order = order[sizes[order] >= _MIN_PRINTED_SIZE]
    clusters = every[np.sort(order)]

    def contrast(column: Column) -> float:
        found = profiles(column, labels, clusters)
        return max((np.nansum(sizes[np.sort(order)] * p.departures**2) for p in found), default=0)

    shown = sorted(features, key=contrast, reverse=True)[:_PRINTED_FEATURES]
    notes = [_HOW_TO_READ]
    if len(shown) < len(features):
        notes.append(f"These {len(shown)} of the {len(features)} features differ most.")
    if small := len(every) - len(clusters):
        notes.append(f"Not shown, as too small: {text.count(small, 'cluster')}.")
    table = _profile_table(shown, labels, clusters, with_sizes=True)
    return text.stack(table, text.note(*notes))


def as_csv(context: FitContext) -> Iterator[str]:
    """A row for each cluster: its size, and its means and shares of every usable column."""
    labels = context.fit.model.labels_
    clusters, sizes = np.unique(labels, return_counts=True)
    names = np.array([cluster_name(label) for label in clusters], dtype=object)
    columns = [("cluster", names), ("rows", sizes)]
    given = context.dataset.as_given
    for column in filter(None, (*given.features, *_unused_columns(context), given.target)):
        for profile in profiles(column, labels, clusters):
            means = profile.means
            if column.origin:
                means = np.array([_mean(profile, mean) for mean in means], dtype=object)
            columns.append((_name(profile), means))
    return to_csv(columns, np.arange(len(clusters)))


def _unused_columns(context: FitContext) -> list[Column]:
    dataset = context.dataset.as_given
    if context.dataset.distances is not None:
        return []
    taken = {column.name for column in (*dataset.features, dataset.target) if column}
    others = (c for c in context.table if c.name not in taken and is_usable(c, "cluster"))
    return [column.take(dataset.rows) for column in others]


def _name(profile: Profile) -> str:
    return profile.column.name + ("" if profile.category is None else f": {profile.category}")


def _tables(context: FitContext) -> list[text.Html]:
    dataset, labels = context.dataset.as_given, context.fit.model.labels_
    clusters = np.unique(labels)[:_MAX_CLUSTERS]
    blocks = [
        text.stack(
            text.title("What each cluster is like"),
            _profile_table(dataset.features, labels, clusters, with_sizes=True),
        ),
        text.note(_HOW_TO_READ, text.first_few(_MAX_CLUSTERS, len(np.unique(labels)), "clusters")),
    ]
    if others := _unused_columns(context):
        shown = others[:_MAX_UNFITTED]
        first = f"The first {len(shown)} columns" if len(others) > len(shown) else "Columns"
        blocks += [
            text.title(f"{first} that the model wasn't given"),
            _profile_table(shown, labels, clusters),
        ]
    if dataset.target is not None:
        against = {"": [text.class_label(label, cluster_name(label)) for label in clusters]} | {
            f"{true} ": [int(np.sum((labels == label) & (dataset.y == true))) for label in clusters]
            for true in np.unique(dataset.y)
        }
        blocks += [
            text.title(f"Against the true {dataset.target.name}"),
            text.table(against),
            text.note(
                "The model never saw these labels. The adjusted Rand index is 1 when the "
                "clusters match them, and near 0 for a random grouping."
            ),
        ]
    return blocks


def _profile_table(
    columns: Sequence[Column], labels: Ints, clusters: Ints, with_sizes: bool = False
) -> text.Html:
    heads = [text.class_label(label, "Noise" if label < 0 else label + 1) for label in clusters]
    sizes = [len(labels), *(np.count_nonzero(labels == label) for label in clusters)]
    rows = [[text.tag("td", "rows"), *(_cell(f"{n:,}") for n in sizes)]] if with_sizes else []
    for profile in (one for column in columns for one in profiles(column, labels, clusters)):
        cells = [
            _cell(_mean(profile, mean), departure)
            for mean, departure in zip(profile.means, profile.departures, strict=True)
        ]
        name = text.tag("td", text.shorten(_name(profile), 60))
        rows.append([name, _cell(_mean(profile, profile.overall)), *cells])
    head = [text.tag("th"), *(text.tag("th", name, class_="number") for name in ("all", *heads))]
    is_part = len(clusters) < len(np.unique(labels))
    return text.table_of_cells(head, rows, (), "pg-profile pg-part" if is_part else "pg-profile")


def _cell(words: str, departure: float = 0.0) -> text.Html:
    depth = round(0.45 * min(abs(np.nan_to_num(departure)) / _FAR, 1), 2)
    colour = faded(_ABOVE if departure > 0 else ACCENT, depth)
    tint = {"style": f"background:{colour}"} if depth else {}
    return text.tag("td", words, class_="number", **tint)


def _mean(profile: Profile, value: float) -> str:
    column = profile.column
    if np.isnan(value):
        return ""
    if profile.category is not None:
        return f"{value:.0%}"
    if column.origin:
        return column.show(np.floor(value))
    # Enough digits to tell the clusters apart, however far the column lies from 0.
    spread = np.ptp(column.distinct) or np.inf
    value = float(without_noise(value, np.median(np.abs(column.distinct))))
    return column.show(value, 3 + int(np.log10(max(abs(profile.overall) / spread, 0.5) * 2)))
