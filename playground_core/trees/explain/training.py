"""A tree grown split by split, best first, and then pruned cut by cut."""

import copy
from dataclasses import replace

from playground_core.base import Classifier
from playground_core.explanation.calculation import Explanation, Names
from playground_core.explanation.phrases import counted
from playground_core.explanation.trace import MAX_SNAPSHOTS, Snapshot, Trace, steps_to_keep, trace
from playground_core.trees import missing_values, pruning
from playground_core.trees.base import TreeModel
from playground_core.trees.explain import wording
from playground_core.trees.explain.training_steps import last_split, one_cut, unsplit_root
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Stop, Tree
from playground_core.validation.checks import Array

_MAX_CUTS_SHOWN = 24


@trace.register
def _trace(model: TreeModel, X: Array, y: Array | None, names: Names) -> Trace:
    """Step 0 is the root alone. Each later step makes one split or, after those, one cut."""
    growth = model.growth_
    matrix, targets = growth.growing_rows(*model.encode_with_targets(X, y))
    grown, cuts, splits = growth.grown, growth.cuts, pruning.best_first(growth.grown)

    def after_cuts(count: int) -> Tree:
        tree = pruning.apply_cuts(grown, cuts[:count])
        return pruning.recount(tree, matrix, targets, growth.splitter.criterion)

    def snapshot(step: int) -> Snapshot:
        state, stages = copy.copy(model), ("Choose", "Split", "Recurse") if step else ("Start",)
        if (n_cuts := step - len(splits)) > 0:
            tree, stages = after_cuts(n_cuts), ("Prune",)
            state.growth_ = replace(growth, tree=tree, cuts=cuts[:n_cuts])
            caption = _cut_caption(grown, cuts[n_cuts - 1], n_cuts, names)
        else:
            tree = _without_splits(grown, splits[step:])
            state.growth_ = replace(growth, grown=tree, tree=tree, cuts=())
            caption = "All rows start in the root."
            if step:
                caption = _split_caption(grown, splits[step - 1], step, names)
        loss = pruning.leaf_errors(tree)[tree.leaves].sum()
        if matrix.has_missing:  # A row in several leaves is right or wrong as a whole.
            loss = pruning.row_errors(missing_values.answers(tree, matrix), targets).mean()
        caption += f" The tree has {counted(len(tree.leaves), 'leaf', 'leaves')}."
        return Snapshot(state, step, float(loss), caption, stages)

    def calculation(step: int) -> Explanation:
        if (n_cuts := step - len(splits)) > 0:
            before, after = after_cuts(n_cuts - 1), after_cuts(n_cuts)
            return one_cut(model, cuts[n_cuts - 1], before, after, names)
        if step:
            return last_split(model, X, y, names, splits[:step])
        return unsplit_root(model, X, y, names)

    # The first splits and the last cuts change the picture most, so they are all kept.
    steps = range(len(splits) + len(cuts) + 1)
    of_cuts = [steps[-1] - back for back in steps_to_keep(len(cuts), _MAX_CUTS_SHOWN)][::-1]
    animated = [*steps_to_keep(len(splits) + 1, MAX_SNAPSHOTS - len(of_cuts)), *of_cuts]
    step_name = "splits, then cuts" if cuts else "splits"
    loss_name = "training error" if isinstance(model, Classifier) else "training mean squared error"
    return Trace(step_name, loss_name, steps, snapshot, calculation, not splits, animated)


def _without_splits(grown: Tree, nodes: list[int]) -> Tree:
    stop = grown.stop.copy()
    stop[nodes] = Stop.NOT_YET
    tree = replace(grown.cut(nodes), stop=stop)
    return tree.keep(tree.is_live)


def _split_caption(grown: Tree, node: int, count: int, names: Names) -> str:
    question = wording.question_at(grown, node, names).text
    return f"Split {count} asks “{question}” of {counted(grown.size[node], 'row')}."


def _cut_caption(grown: Tree, cut: pruning.Cut, count: int, names: Names) -> str:
    question = wording.question_at(grown, cut.node, names).text
    if cut.raised != NONE:
        return f"Cut {count} drops “{question}” and raises its largest branch."
    return f"Cut {count} turns “{question}” into a leaf."
