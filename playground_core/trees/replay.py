"""A tree grown split by split, best first, and then pruned cut by cut."""

import copy
from dataclasses import replace

from playground_core.base import Classifier
from playground_core.checks import Array
from playground_core.phrases import counted
from playground_core.replay import MOST_SNAPSHOTS, Replay, Snapshot, replay, steps_to_keep
from playground_core.trees import pruning, wording
from playground_core.trees.base import TreeModel
from playground_core.trees.pessimistic import recount
from playground_core.trees.stopping import Stop, best_first
from playground_core.trees.tree import NONE, Tree
from playground_core.working import Names

_MOST_CUTS_SHOWN = 24


@replay.register
def _replay_tree(model: TreeModel, X: Array, y: Array | None, names: Names) -> Replay:
    table = model._query_table(X)
    growing = model._growing_rows(table, model._query_targets(y, table))
    grown, cuts = model._grown, model._cuts
    splits = best_first(grown)
    # The last cuts change the picture most, as the first splits do.
    cut_counts = [len(cuts) - n for n in steps_to_keep(len(cuts), _MOST_CUTS_SHOWN)][::-1]
    snapshots = []

    def record(state: TreeModel, step: int, caption: str) -> None:
        leaves = state._tree.leaves
        loss = float(pruning.leaf_errors(state._tree)[leaves].sum())
        size = counted(len(leaves), "leaf", "leaves")
        snapshots.append(Snapshot(state, step, loss, f"{caption} Now {size}."))

    for count in steps_to_keep(len(splits) + 1, MOST_SNAPSHOTS - len(cut_counts)):
        stop = grown.stop.copy()
        stop[splits[count:]] = Stop.NOT_YET
        tree = replace(grown.cut(splits[count:]), stop=stop)
        tree = tree.keep(tree.is_live)
        caption = "All rows start in the root."
        if count:
            caption = _split_caption(model, splits[count - 1], count, names)
        record(_state(model, tree, tree, []), count, caption)

    for count in cut_counts:
        tree = recount(pruning.apply_cuts(grown, cuts[:count]), *growing, model._splitter.criterion)
        state = _state(model, grown, tree, cuts[:count])
        record(state, len(splits) + count, _cut_caption(model, cuts[count - 1], count, names))

    loss_name = "training error" if isinstance(model, Classifier) else "training mean squared error"
    return Replay("splits, then cuts" if cuts else "splits", loss_name, snapshots)


def _state(model: TreeModel, grown: Tree, tree: Tree, cuts: list[pruning.Cut]) -> TreeModel:
    state = copy.copy(model)
    state._grown, state._tree, state._cuts = grown, tree, cuts
    return state


def _split_caption(model: TreeModel, node: int, count: int, names: Names) -> str:
    question = wording.question_at(model, model._grown, node, names).text
    return f"Split {count} asks “{question}” of {model._grown.size[node]:,.0f} rows."


def _cut_caption(model: TreeModel, cut: pruning.Cut, count: int, names: Names) -> str:
    question = wording.question_at(model, model._grown, cut.node, names).text
    if cut.raised != NONE:
        return f"Cut {count} drops “{question}” and raises its largest branch."
    return f"Cut {count} turns “{question}” into a leaf."
