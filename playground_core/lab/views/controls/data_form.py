"""The controls that choose and shape the data."""

from collections.abc import Iterable
from dataclasses import replace

from playground_core.lab.catalogue.controls import Choice, Control
from playground_core.lab.catalogue.data.sources import sources_for
from playground_core.lab.experiment.dataset import targets
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.distance_table import distance_table
from playground_core.lab.experiment.dataset.features import feature_names
from playground_core.lab.experiment.dataset.log_target import is_skewed
from playground_core.lab.experiment.dataset.roles import reads_text
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import COMPONENTS, LOG_TARGET
from playground_core.lab.experiment.tables.table import Table
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot.thumbnails import source_thumbnail
from playground_core.lab.state import events
from playground_core.lab.state.changes.components import AS_AXES
from playground_core.lab.views import forms, plot_kinds
from playground_core.lab.views.blocks import Blocks, FileBox, form
from playground_core.lab.views.context import Context, FitContext
from playground_core.lab.views.controls import filter_form, score_form
from playground_core.validation.refusal import Refusal

TYPING_GRID: dict[str, str | None] = {"data": "draw", "view.data": "type"}


def fields(
    recipe: Recipe, controls: Iterable[Control], with_idle: bool = False
) -> tuple[list[Spec], list[Spec]]:
    """The fields of the controls that apply now: those in view, and those in the "More" fold."""
    groups: tuple[list[Spec], list[Spec]] = [], []
    for control in controls:
        if not control.applies(recipe.settings) or (recipe.leaves_idle(control) and not with_idle):
            continue
        value = recipe[control.key]
        if isinstance(control, Choice) and control.usual:
            groups[True].append(forms.field(control, value, label=f"{control.label} (all)"))
            control = replace(
                control, options={o: control.options[o] for o in (*control.usual, value)}
            )
        groups[control.folded].append(forms.field(control, value))
    return groups


def source_picker(context: Context, recipe: Recipe) -> list[Spec]:
    sources = sources_for(recipe.task).values()
    shapes = [source for source in sources if source.maker and source.window]
    tiles = [
        [source.id, source.label, {"image": source_thumbnail(recipe.task, source.id)}]
        for source in shapes
    ]
    tables = {source.id: source.label for source in sources if source not in shapes}
    if (file := context.state.work.file) and (recipe.upload or not recipe.source.is_file):
        tables["upload"] = text.shorten(file.name, 40)
    elif not recipe.source.is_file:
        del tables["upload"]
    shown = {"key": "data", "value": recipe["data"], "bare": True}
    generated: Spec = {"kind": "tiles", "label": "Generated data", "options": tiles, **shown}
    if recipe.upload:  # They fold away, so that the Model menu stays on screen.
        generated = forms.fold("Generated data", generated) or generated
    return [
        generated,
        forms.choice(
            label="Table", options=tables, prompt="Real tables, or draw your own…", **shown
        ),
    ]


def column_fields(context: Context, dataset: Dataset | None) -> tuple[list[Spec], list[Spec]]:
    """The choice of target and features, for data that has columns to choose from."""
    recipe = context.recipe
    if recipe.source.maker or (table := context.table_if_any) is None:
        return [], []
    able = context.cache.get("targets", (table, recipe.task), lambda: _targets(table, recipe.task))
    choices = dict.fromkeys([*able, *filter(None, [recipe["data.target"]])])
    features = [name for name in table.by_name if name != recipe["data.target"]]

    def menu(key: str, names: Iterable[str], blank: str = "", **looks: str) -> Spec:
        options = forms.menu_options(names, blank)
        return context.setting(key, kind="select", options=options, **looks)

    if recipe.task == "cluster":
        truth = {"label": "True labels", "help": "Known groups to check the clusters against."}
        shown, folded = [], [menu("data.target", choices, "None", **truth)]
    else:
        shown, folded = [menu("data.target", choices)], []
    if reads_text(recipe, table):
        words = {"label": "Text", "help": "The column whose words the model reads."}
        return [*shown, menu("data.x", features, **words)], folded
    # A model on many features plots two of those. Set up chooses which it has.
    in_use = feature_names(recipe)
    plottable = [name for name in features if name in in_use] if recipe["data.extra"] else features
    axes = [x_axis := menu("data.x", plottable)]
    if recipe["data.components"] or sum(table[name].is_number for name in features) > 1:
        x_axis["options"].append([AS_AXES, "Principal components"])
    if recipe["data.components"]:
        x_axis |= {"value": AS_AXES, "label": "Axes", "help": "Choose a column to turn PCA off."}
    else:
        blank = "The target" if recipe.task == "regress" else "None: one feature"
        axes.append(menu("data.y", plottable, blank))
    if dataset is not None and plot_kinds.has_lines(context, dataset):
        colour = {"label": "Colour", "help": "Each of its categories has a colour and a line."}
        axes[1 if table[recipe["data.x"]].is_number else 0] |= colour
    # The map of two models' disagreement is always a slice.
    is_map = recipe["panel"] == "disagreement"
    if dataset is None or is_map or plot_kinds.has_axes(context, dataset):
        shown += axes
    if len(features) > min(len(in_use), 2):
        label = f"Features: {len(in_use)} of {len(features)} columns"
        hint = "Opens Set up, where you choose the target, the features and the test rows."
        to_set_up = events.GoAndChange("data", {"view.data": "set-up"})
        shown.append(forms.button(label, to_set_up, help=hint, key="data.extra"))
    return shown, [*folded, context.setting("data.gaps")]


def feature_menu(context: FitContext, order: Iterable[int]) -> tuple[int, Spec | None]:
    """The position of the feature to draw a curve along, and its menu if there is a choice."""
    positions = {context.dataset.features[at].name: at for at in order}
    name, field = context.menu("view.column", "Feature", "The feature to vary.", list(positions))
    return positions[name], field if len(positions) > 1 else None


def _targets(table: Table, task: str) -> list[str]:
    able = {column.name for column in targets.targets(table, task)}
    return [name for name in table.by_name if name in able]


def log_target_field(context: Context, dataset: Dataset | None) -> Spec | None:
    """The choice of fitting the target's logarithm, if the target is skewed or it is chosen."""
    if LOG_TARGET.key not in context.recipe.settings:
        return None
    applies = dataset is not None and dataset.target is not None and is_skewed(dataset.target)
    return context.setting(LOG_TARGET.key) if applies or context.recipe[LOG_TARGET.key] else None


def _may_be_distances(context: Context) -> bool:
    try:
        return "data.distances" in context.recipe.controls and bool(distance_table(context.table))
    except Refusal:
        return False


def _components(context: Context, dataset: Dataset | None) -> list[Spec]:
    """The slider for the number of principal components, which goes up to the table's width."""
    recipe, kept = context.recipe, context.recipe[COMPONENTS.key] or 0
    if dataset is None:
        return [forms.field(COMPONENTS, kept)] if kept else []
    if dataset.is_text or dataset.distances is not None:
        return []
    given = dataset.as_given.features
    width = sum(1 if column.is_number else len(column.distinct) - 1 for column in given)
    if not kept and not recipe.source.maker and not recipe["data.extra"]:
        names = {column.name for column in (*given, dataset.target) if column}
        width += sum(column.is_number for column in context.table if column.name not in names)
    if width < 2 and not kept:
        return []
    slider = replace(COMPONENTS, high=min(max(width, kept), COMPONENTS.high))
    return [forms.field(slider, recipe[COMPONENTS.key])]


def data_fields(context: Context, dataset: Dataset | None) -> tuple[list[Spec], list[Spec]]:
    recipe = context.recipe
    keys = [control.key for control in recipe.source.controls]
    if recipe.task != "cluster" and recipe.get("split.by") != "marked":
        keys += ["split.test_size", "split.random_state"]
    controls = [recipe.controls[key] for key in keys]
    if recipe.source.is_drawn:  # Drawn data starts with no test rows, so Test size is in view.
        controls = [replace(c, folded=c.key != "split.test_size") for c in controls]
    shown, folded = fields(recipe, controls)
    roles, more_roles = column_fields(context, dataset)
    if recipe.source.is_drawn and len(roles) + len(more_roles) <= 4:
        roles, more_roles = [], roles + more_roles
    if recipe.source.is_drawn and context.state.page != "data":
        to_grid = forms.button("Type the table", events.GoAndChange("data", TYPING_GRID))
        shown.insert(0, to_grid | {"key": "data.points"})
    if _may_be_distances(context):
        shown.insert(0, context.setting("data.distances"))
        if recipe["data.distances"]:
            roles, more_roles = [], []
    more_roles = _components(context, dataset) + more_roles
    if dataset is not None and recipe.source.is_file and dataset.as_given.has_rare_categories:
        more_roles.append(context.setting("data.rare"))
    if log_target := log_target_field(context, dataset):
        more_roles.append(log_target)
    more_roles += filter_form.fields(context)
    return roles + shown, more_roles + folded + score_form.split_fields(context, dataset)


def show(
    context: Context, dataset: Dataset | None, *first: Spec, has_settings: bool = True
) -> Blocks:
    yield form(*first, forms.heading("Data"), *source_picker(context, context.recipe))
    yield FileBox()
    if has_settings:
        shown, folded = data_fields(context, dataset)
        yield form(*shown, forms.fold("More data settings", *folded))
