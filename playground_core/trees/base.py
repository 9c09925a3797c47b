"""What all single trees share: hold rows out, grow, prune, and answer from the leaves."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from playground_core import checks
from playground_core.advice import FEWER_ROWS, Advice, lower
from playground_core.base import Classifier, Estimator, clone
from playground_core.checks import Array, Bools, Floats, Ints
from playground_core.trees import pruning
from playground_core.trees.criteria import one_hot
from playground_core.trees.growth import Sample, grow
from playground_core.trees.pessimistic import pessimistic, recount
from playground_core.trees.splitters import Splitter
from playground_core.trees.stopping import Stop, Stops
from playground_core.trees.table import Categories, Table, as_numbers, encode_table, learn_table
from playground_core.trees.tree import NONE, Tree


class TableModel(Estimator):
    """A model made of trees, which takes numeric and text columns as they are."""

    _categories: Categories
    _tree: Tree

    def _fit_table(self, X: Any, y: Any) -> tuple[Table, Floats]:
        """The checked columns, and the targets shaped (classes or 1, rows)."""
        vars(self).pop("_tree", None)
        columns = self._fit_columns(X)
        if isinstance(self, Classifier):
            targets = one_hot(self._fit_classes(y, columns[0]), len(self.classes_))
        else:
            targets = self._fit_values(y, columns[0])[None]  # type: ignore[attr-defined]
        table = learn_table(columns)
        self._categories = table.categories
        return table, targets

    def _query_table(self, X: Any) -> Table:
        columns = self.check_query_columns(X)
        for at, (column, known) in enumerate(zip(columns, self._categories, strict=True)):
            if known is None and column.dtype.kind == "U":
                columns[at] = as_numbers(column, checks.column_label(X, at))
        return encode_table(columns, self._categories)

    def _exact_values(self, feature: int) -> Array:
        # C4.5's thresholds are training values.
        return self._tree.below[self._tree.feature == feature]

    def _query_targets(self, y: Any, table: Table) -> Floats:
        """Targets as in the fit. A label that the fit never saw belongs to no class."""
        checks.check_same_length(X=table.values[0], y=checks.check_vector(y))
        if not isinstance(self, Classifier):
            return checks.check_values(y)[None]
        position = {label: index for index, label in enumerate(self.classes_.tolist())}
        codes = [position.get(label, NONE) for label in checks.check_vector(y).tolist()]
        return one_hot(np.array(codes), len(position))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_tree")


@dataclass(frozen=True)
class PruningPath:
    """Each α at which a link is cut, and the total impurity of the leaves that remain."""

    ccp_alphas: Floats
    impurities: Floats

    def __getitem__(self, name: str) -> Floats:
        return getattr(self, name)


class TreeModel(TableModel):
    """The prunings are independent. Those that are on run in the order of `PRUNINGS`."""

    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    max_leaf_nodes: int | None
    min_impurity_decrease: float
    min_gain: float | None
    ccp_alpha: float
    node_cost: float
    validation_fraction: float | None
    random_state: Any

    _collapses = False

    def fit(self, X: Any, y: Any) -> Self:
        self._check_prunings()
        table, targets = self._fit_table(X, y)
        return self._grow_and_prune(table, targets)

    def _grow_and_prune(self, table: Table, targets: Floats) -> Self:
        checks.check_number("min_samples_leaf", self.min_samples_leaf, 1, integer=True)
        stops = Stops(
            self.max_depth,
            self.min_samples_split,
            self.max_leaf_nodes,
            self.min_impurity_decrease,
            self.min_gain,
        )
        self._splitter = self._make_splitter()
        self._held_out: Bools | None = self._hold_out(targets)
        growing_table, growing_targets = self._growing_rows(table, targets)
        self._grown = grow(growing_table, Sample.whole(growing_targets), self._splitter, stops)
        self.converged_ = not (self._grown.stop == Stop.TIME.value).any()
        self._tree, self._cuts = self._prune(self._grown, table, targets, self._prunings())
        if not self.converged_:
            cause = "Time ran out before the tree was finished."
            self._note(Advice(cause, lower("max_depth"), FEWER_ROWS))
        return self

    def _make_splitter(self) -> Splitter:
        raise NotImplementedError

    def _check_prunings(self) -> None:
        checks.check_number("ccp_alpha", self.ccp_alpha, 0)
        checks.check_number("node_cost", self.node_cost, 0, checks.LARGEST_VALUE**2)
        if self.validation_fraction is not None:
            checks.check_number("validation_fraction", self.validation_fraction, 0, 1, above=True)
        if (confidence := getattr(self, "confidence", None)) is not None:
            checks.check_number("confidence", confidence, 0, 0.5, above=True)

    def _prunings(self) -> dict[str, Any]:
        settings = {kind: getattr(self, kind, None) for kind in PRUNINGS}
        return settings | {"collapse": self._collapses}

    def _hold_out(self, targets: Floats) -> Bools:
        """The rows kept for reduced-error pruning: a share of each class, rounded up overall."""
        n_rows = targets.shape[1]
        held_out = np.zeros(n_rows, bool)
        if self.validation_fraction is not None:
            count = max(1, math.ceil(round(self.validation_fraction * n_rows, 9)))
            if count >= n_rows:
                raise ValueError(
                    f"validation_fraction={self.validation_fraction} leaves none of the {n_rows} "
                    "row(s) to grow the tree on. Lower it, or use another kind of pruning."
                )
            order = shuffled_by_class(targets, self.random_state)
            held_out[order[(2 * np.arange(count) + 1) * n_rows // (2 * count)]] = True
        return held_out

    def _growing_rows(self, table: Table, targets: Floats) -> tuple[Table, Floats]:
        if self._held_out is None:
            raise ValueError("This tree is part of an ensemble, and has no training of its own.")
        if len(self._held_out) != table.n_rows:
            raise ValueError("Pass the same rows that the tree was fitted on.")
        if not self._held_out.any():
            return table, targets
        return table.take(~self._held_out), targets[:, ~self._held_out]

    def _prune(
        self, tree: Tree, table: Table, targets: Floats, settings: dict[str, Any]
    ) -> tuple[Tree, list[pruning.Cut]]:
        all_cuts: list[pruning.Cut] = []
        growing = self._growing_rows(table, targets)
        for kind in PRUNINGS:
            if not (strength := settings.get(kind)):
                continue
            if kind == "collapse":
                cuts = pruning.collapse(tree)
            elif kind == "validation_fraction":
                held_out = np.asarray(self._held_out)
                cuts = pruning.reduced_error(tree, table.take(held_out), targets[:, held_out])
            elif kind == "ccp_alpha":
                cuts = pruning.cost_complexity(tree, strength)
            elif kind == "node_cost":
                cuts = pruning.error_plus_size(tree, strength)
            else:
                cuts, finished = pessimistic(tree, *growing, strength)
                self.converged_ &= finished
            tree = pruning.apply_cuts(tree, cuts)
            all_cuts += cuts
        return recount(tree, *growing, self._splitter.criterion), all_cuts

    def _leaf_values(self, X: Any) -> Floats:
        table = self._query_table(X)
        return self._tree.value[self._tree.ends(table)[0]]

    def get_n_leaves(self) -> int:
        self.require_fitted()
        return len(self._tree.leaves)

    def get_depth(self) -> int:
        """The most questions on the way to any leaf."""
        self.require_fitted()
        tree, depth = self._tree, np.zeros(len(self._tree), np.intp)
        for nodes in tree.levels():
            parents = tree.parent[nodes]
            depth[nodes] = depth[parents] + (tree.raised[parents] == NONE)
        return int(depth[tree.leaves].max())

    @property
    def feature_importances_(self) -> Floats:
        self.require_fitted()
        return self._tree.importances(self.n_features_in_)

    def cost_complexity_pruning_path(self, X: Any, y: Any) -> PruningPath:
        """Grow a tree with these settings, and cut its weakest link until only the root is left."""
        model = clone(self).set_params(ccp_alpha=0.0)
        table, targets = model._fit_table(X, y)
        model._check_prunings()
        model._grow_and_prune(table, targets)
        tree, _ = model._prune(model._grown, table, targets, model._prunings_before("ccp_alpha"))
        as_leaf = pruning.leaf_impurities(tree)
        links = list(pruning.weakest_links(tree, as_leaf))
        added = np.cumsum([0.0] + [link.after for link in links])
        alphas = np.array([0.0] + [link.before for link in links])
        return PruningPath(alphas, as_leaf[tree.leaves].sum() + added)

    def _prunings_before(self, kind: str) -> dict[str, Any]:
        settings = self._prunings()
        return {earlier: settings[earlier] for earlier in PRUNINGS[: PRUNINGS.index(kind)]}


# Pessimistic pruning comes last, as it alone moves rows between branches.
PRUNINGS = ("collapse", "validation_fraction", "ccp_alpha", "node_cost", "confidence")


def shuffled_by_class(targets: Floats, random_state: Any) -> Ints:
    """The rows in random order within each class, so that every k-th row is a stratified sample."""
    order = checks.make_rng(random_state).permutation(targets.shape[1])
    return order[targets.argmax(axis=0)[order].argsort(kind="stable")]
