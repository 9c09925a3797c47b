"""The fields of the row filter. The comparison and the value show once a column is chosen."""

from playground_core.lab.experiment.dataset.row_filter import (
    COLUMN,
    COMPARISON,
    KEYS,
    VALUE,
    comparisons,
)
from playground_core.lab.figures.basics import Spec
from playground_core.lab.views import forms
from playground_core.lab.views.context import Context
from playground_core.validation.refusal import Refusal

# With more categories than this, the value is typed.
_MAX_OPTIONS = 200


def fields(context: Context) -> list[Spec]:
    recipe = context.state.recipe
    if COLUMN not in recipe.controls:
        return []
    try:  # Without the filter, so that one which is refused can be changed.
        table = context.tables.table(recipe.changed({}, KEYS))
    except Refusal:
        return []
    names = dict.fromkeys([*table.by_name, *filter(None, [recipe[COLUMN]])])
    menu = context.setting(COLUMN, kind="select", options=forms.menu_options(names, "All rows"))
    if (column := table.by_name.get(recipe[COLUMN])) is None:
        return [menu]
    comparison, value = context.setting(COMPARISON), context.setting(VALUE)
    offered = (*comparisons(column), recipe[COMPARISON])
    comparison["options"] = [option for option in comparison["options"] if option[0] in offered]
    if column.categories and len(column.categories) <= _MAX_OPTIONS:
        options = forms.menu_options(map(str, column.categories), "Choose…")
        value |= {"kind": "select", "options": options}
    return [menu, comparison, value]
