"""One tree of a forest, of AdaBoost or of gradient boosting, drawn like any other tree."""

from playground_core.ensembles.explain.members import how_to_read, member, members_of
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures import text
from playground_core.lab.figures.diagrams.tree import Diagram
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.model.trees import tree
from playground_core.trees.criteria import CLASS_CRITERIA


def member_diagram(fit: Fit, index: int) -> Diagram:
    own, predictions = member(fit.model, index, fit.X_train, fit.y_train)
    if own.outcome.shape[1] == 1:
        return Diagram(own, fit.names, predictions, [], "")
    impurity_name = CLASS_CRITERIA[fit.model.criterion].impurity_name
    return Diagram(own, fit.names, predictions, tree.classes_of(fit), impurity_name)


def show_member(context: FitContext) -> Blocks:
    count = len(members_of(context.fit.model))
    slider = Slider("view.tree", "Tree", "The tree to draw.", 1, low=1, high=count, integer=True)
    number, field = context.option(slider)
    diagram = context.cached("member", lambda: member_diagram(context.fit, number - 1), number)
    yield form(field if count > 1 else None)
    chosen = tree.clicked(context, diagram, "own.opened")
    yield context.cached(
        "tree", lambda: tree.tree_drawing(diagram, "own.opened", chosen, ()), number, chosen
    )
    yield text.note(how_to_read(context.fit.model, number - 1))
