"""The working behind the prediction at the probe."""

import numpy as np

from pages.ui import components, forms, writing
from pages.ui.components import Spec
from pages.ui.panels import tree
from pages.ui.panels.words import word_shares
from pages.ui.stage import Stage
from playground_core.checks import Array, Floats
from playground_core.lab.experiment.why import why
from playground_core.lab.figures import text
from playground_core.lab.figures.evidence import evidence_marks
from playground_core.lab.figures.tree import LEVELS
from playground_core.refusal import Refusal
from playground_core.working import Working

_MOST_BRANCHES = 3


def _place(stage: Stage) -> Floats:
    columns = stage.scene.columns[: len(stage.dataset.axes)]
    if len(stage.recipe["probe"]) != len(columns):
        raise Refusal(
            f"The probe needs {text.count(len(columns), 'value')}. Click the plot to set it."
        )
    return np.array(
        [column.parse(value) for column, value in zip(columns, stage.recipe["probe"], strict=True)]
    )


def _row(stage: Stage) -> Array:
    if stage.dataset.is_text:
        return np.array(stage.recipe["probe"][:1], dtype=object)
    return stage.dataset.inputs(stage.scene.values_at(_place(stage)[None]))


def _working(stage: Stage) -> Working:
    key = stage.recipe["probe"], stage.recipe["slice"], stage.recipe.threshold
    return stage.cached("working", lambda: why(stage.fit, _row(stage), stage.recipe.threshold), key)


def marks(stage: Stage) -> list[Spec]:
    if not stage.recipe["probe"]:
        return []
    return evidence_marks(stage.fit, stage.scene, _place(stage), _working(stage))


def verdict(stage: Stage) -> str:
    try:
        return _working(stage).sentence if stage.recipe["probe"] else ""
    except Refusal:  # The panel says why.
        return ""


def _coordinates(stage: Stage) -> Spec | None:
    typed = [*(stage.recipe["probe"] or ()), "", ""]
    if stage.dataset.is_text:
        return {
            "kind": "text",
            "key": "place:0",
            "label": "Message",
            "value": typed[0],
            "prompt": "Type one and press Enter",
            "longest": 500,
        }
    fields = []
    for axis, at in enumerate(stage.dataset.axes):
        column = stage.dataset.features[at]
        field = {
            "key": f"place:{axis}",
            "label": text.shorten(column.title, 30),
            "value": typed[axis],
        }
        if column.categories is None:
            fields.append(field | {"kind": "text"})
        else:
            names = dict.fromkeys(
                [*map(str, column.categories[:500]), *filter(None, [typed[axis]])]
            )
            fields.append(
                field
                | {
                    "kind": "select",
                    "options": [[name, name] for name in names],
                    "prompt": "Choose…",
                }
            )
    return forms.row(*fields)


def panel(stage: Stage) -> None:
    components.form("probe-form", _coordinates(stage))
    if not stage.recipe["probe"]:
        how = (
            "Type a message"
            if stage.dataset.is_text
            else "Click anywhere on the plot, or type a place above,"
        )
        writing.write(text.paragraph(f"{how} to see the sums behind the prediction."))
        return
    working = _working(stage)
    writing.write(text.notice(working.sentence, "info"))
    if stage.dataset.is_text:
        word_shares(stage, _row(stage))
    if path := [int(node) for node in working.evidence.nodes][-LEVELS:]:
        nodes = tree.nodes_of(stage)
        branches = [at for node in path[:-1] for at in nodes[node].children[:_MOST_BRANCHES]]
        tree.draw_tree(stage, sorted({*path, *branches}), path)
    writing.write_steps(working.steps)
