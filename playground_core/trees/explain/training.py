"""A tree grown split by split, best first, and then pruned cut by cut."""

import copy
from dataclasses import replace
from typing import Any

from playground_core.base import Classifier
from playground_core.explanation.calculation import Names
from playground_core.explanation.phrases import counted
from playground_core.explanation.replay import (
    MAX_SNAPSHOTS,
    Replay,
    Snapshot,
    replay,
    steps_to_keep,
)
from playground_core.trees import missing_values, pruning
from playground_core.trees.base import TreeModel
from playground_core.trees.explain import wording
from playground_core.trees.tree import NONE, Stop, Tree
from playground_core.validation.checks import Array

_MAX_CUTS_SHOWN = 24


@replay.register
def _replay_tree(model: TreeModel, X: Array, y: Array | None, names: Names) -> Replay:
    growth = model.growth_
    growing = growth.growing_rows(*model.encode_with_targets(X, y))
    grown, cuts = growth.grown, growth.cuts
    splits = pruning.best_first(grown)
    # The last cuts change the picture most, as the first splits do.
    cut_counts = [len(cuts) - n for n in steps_to_keep(len(cuts), _MAX_CUTS_SHOWN)][::-1]
    snapshots = []

    def record(step: int, caption: str, stages: tuple[str, ...], **changes: Any) -> None:
        state = copy.copy(model)
        state.growth_ = replace(growth, **changes)
        tree = state.growth_.tree
        loss = float(pruning.leaf_errors(tree)[tree.leaves].sum())
        if growing[0].has_missing:  # A row in several leaves is right or wrong as a whole.
            loss = float(
                pruning.row_errors(missing_values.answers(tree, growing[0]), growing[1]).mean()
            )
        size = counted(len(tree.leaves), "leaf", "leaves")
        snapshots.append(Snapshot(state, step, loss, f"{caption} Now {size}.", stages))

    for count in steps_to_keep(len(splits) + 1, MAX_SNAPSHOTS - len(cut_counts)):
        stop = grown.stop.copy()
        stop[splits[count:]] = Stop.NOT_YET
        tree = replace(grown.cut(splits[count:]), stop=stop)
        tree = tree.keep(tree.is_live)
        caption = "All rows start in the root."
        if count:
            caption = _split_caption(grown, splits[count - 1], count, names)
        stages = ("Choose", "Split", "Recurse") if count else ("Start",)
        record(count, caption, stages, grown=tree, tree=tree, cuts=())

    for count in cut_counts:
        tree = pruning.recount(
            pruning.apply_cuts(grown, cuts[:count]), *growing, growth.splitter.criterion
        )
        caption = _cut_caption(grown, cuts[count - 1], count, names)
        record(len(splits) + count, caption, ("Prune",), tree=tree, cuts=cuts[:count])

    loss_name = "training error" if isinstance(model, Classifier) else "training mean squared error"
    return Replay("splits, then cuts" if cuts else "splits", loss_name, snapshots)


def _split_caption(grown: Tree, node: int, count: int, names: Names) -> str:
    question = wording.question_at(grown, node, names).text
    return f"Split {count} asks “{question}” of {counted(grown.size[node], 'row')}."


def _cut_caption(grown: Tree, cut: pruning.Cut, count: int, names: Names) -> str:
    question = wording.question_at(grown, cut.node, names).text
    if cut.raised != NONE:
        return f"Cut {count} drops “{question}” and raises its largest branch."
    return f"Cut {count} turns “{question}” into a leaf."
