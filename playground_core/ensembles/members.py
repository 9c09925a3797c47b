"""A forest's trees as estimators of their own, each made only when it is asked for."""

from collections.abc import Sequence
from typing import Any

from playground_core.base import Classifier
from playground_core.trees import DecisionTreeClassifier, DecisionTreeRegressor
from playground_core.trees.base import TreeModel

_PARAMETERS = ("criterion", "max_depth", "min_samples_split", "min_samples_leaf")
_FITTED = ("n_features_in_", "feature_names_in_", "classes_", "converged_")


class Members(Sequence[TreeModel]):
    """A member's counts include each row as often as its resample drew it."""

    def __init__(self, forest: Any) -> None:
        self._forest = forest

    def __len__(self) -> int:
        return len(self._forest._tree.roots)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        return [*map(self._member, chosen)] if isinstance(index, slice) else self._member(chosen)

    def _member(self, index: int) -> TreeModel:
        forest = self._forest
        kind = DecisionTreeClassifier if isinstance(forest, Classifier) else DecisionTreeRegressor
        member = kind(**{name: getattr(forest, name) for name in _PARAMETERS})
        vars(member).update({name: vars(forest)[name] for name in _FITTED if name in vars(forest)})
        member._narrow = forest._narrow
        member._categories, member._splitter = forest._categories, forest._splitter
        member._grown = member._tree = forest._tree.keep(forest._tree.owner == index)
        member._held_out, member._cuts, member.notes_ = None, [], []
        return member
