"""What all single trees share: hold rows out, grow, prune, and answer from the leaves."""

import copy
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np

from playground_core.base import clone
from playground_core.trees import missing_values, pruning
from playground_core.trees.criteria import CLASS_CRITERIA, VALUE_CRITERIA
from playground_core.trees.fast.growth import Sample, Stops, grow
from playground_core.trees.fast.splitters import Splitter
from playground_core.trees.inputs import FeatureMatrix, TreeBasedModel
from playground_core.trees.pessimistic import pessimistic
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Stop, Tree, as_shares
from playground_core.validation import checks
from playground_core.validation.advice import FEWER_ROWS, Advice, Remedy, lower
from playground_core.validation.checks import Array, Bools, Floats, Ints
from playground_core.validation.parameters import Count, NonNegative, Range, TwoOrMore
from playground_core.validation.refusal import Refusal

# The kinds of pruning, in the order they run. Only the last moves rows between branches.
PRUNINGS = ("collapse", "validation_fraction", "ccp_alpha", "node_cost", "confidence")


@dataclass(frozen=True)
class Growth:
    """How a tree was made. `matrix` and `targets` below are the rows that it was fitted on."""

    splitter: Splitter
    # The rows kept for reduced-error pruning. None in a forest's member.
    held_out: Bools | None
    grown: Tree
    # The tree that predicts: `grown`, after the `cuts`.
    tree: Tree
    cuts: tuple[pruning.Cut, ...] = ()
    finished: bool = True

    def growing_rows(self, matrix: FeatureMatrix, targets: Floats) -> tuple[FeatureMatrix, Floats]:
        if self.held_out is None:
            raise ValueError("This tree is part of an ensemble, and has no training of its own.")
        if len(self.held_out) != matrix.n_rows:
            raise ValueError("Pass the same rows that the tree was fitted on.")
        return _without(self.held_out, matrix, targets)

    def held_out_rows(self, matrix: FeatureMatrix, targets: Floats) -> tuple[FeatureMatrix, Floats]:
        return _without(~np.asarray(self.held_out), matrix, targets)

    def pruned(self, matrix: FeatureMatrix, targets: Floats, strengths: Mapping[str, Any]) -> Self:
        """This tree after each of the `PRUNINGS` that has a value in `strengths`."""
        tree, all_cuts, finished = self.tree, self.cuts, self.finished
        growing = self.growing_rows(matrix, targets)
        for kind in filter(strengths.get, PRUNINGS):
            if kind == "collapse":
                cuts = pruning.collapse(tree)
            elif kind == "validation_fraction":
                cuts = pruning.reduced_error(tree, *self.held_out_rows(matrix, targets))
            elif kind == "ccp_alpha":
                cuts = pruning.cost_complexity(tree, strengths[kind])
            elif kind == "node_cost":
                cuts = pruning.error_plus_size(tree, strengths[kind])
            else:
                cuts, in_time = pessimistic(tree, *growing, strengths[kind])
                finished &= in_time
            tree, all_cuts = pruning.apply_cuts(tree, cuts), (*all_cuts, *cuts)
        if tree is not self.tree:
            tree = pruning.recount(tree, *growing, self.splitter.criterion)
        return replace(self, tree=tree, cuts=all_cuts, finished=finished)

    def pruned_before(
        self, kind: str, matrix: FeatureMatrix, targets: Floats, strengths: Mapping[str, Any]
    ) -> Self:
        """This tree after only the kinds of pruning that run before `kind`."""
        earlier = {name: strengths[name] for name in PRUNINGS[: PRUNINGS.index(kind)]}
        return replace(self, tree=self.grown, cuts=()).pruned(matrix, targets, earlier)


def _without(rows: Bools, matrix: FeatureMatrix, targets: Floats) -> tuple[FeatureMatrix, Floats]:
    return (matrix.take(~rows), targets[:, ~rows]) if np.count_nonzero(rows) else (matrix, targets)


@dataclass(frozen=True)
class PruningPath:
    """Each α at which a link is cut, and the total impurity of the leaves that remain."""

    ccp_alphas: Floats
    impurities: Floats

    def __getitem__(self, name: str) -> Floats:
        return getattr(self, name)


@dataclass(kw_only=True, eq=False, repr=False)
class TreeModel(TreeBasedModel):
    """Only the trees that declare `criterion` or `confidence` again take it as a parameter."""

    criterion: str = field(default="entropy", init=False)
    max_depth: Count | None = None
    min_samples_split: TwoOrMore = 2
    min_samples_leaf: Count = 1
    max_leaf_nodes: TwoOrMore | None = None
    min_impurity_decrease: NonNegative = 0.0
    min_gain: NonNegative | None = None
    ccp_alpha: NonNegative = 0.0
    node_cost: Annotated[float, Range(0, checks.LARGEST_VALUE**2)] = 0.0
    validation_fraction: Annotated[float, Range(0, 1, above=True)] | None = None
    confidence: float | None = field(default=None, init=False)
    random_state: Any = None

    growth_: Growth = field(init=False)
    _splitter: ClassVar[type[Splitter]] = Splitter
    _collapses = False

    def fit(self, X: Any, y: Any) -> Self:
        matrix, targets = self._fit_inputs(X, y)
        self.growth_ = self.grow(matrix, targets).pruned(matrix, targets, self.pruning_strengths())
        self.converged_ = self.growth_.finished
        if not self.converged_:
            cause = "Time ran out before the tree was finished."
            if Stop.MAX_PARTS.value in self.growth_.grown.stop:
                cause = "Missing values split the rows into too many parts, so growth stopped."
            self._note(Advice(cause, lower("max_depth"), FEWER_ROWS))
        return self

    def grow(self, matrix: FeatureMatrix, targets: Floats) -> Growth:
        """An unpruned tree with these settings. The model is left as it is."""
        stops = Stops(
            self.max_depth,
            self.min_samples_split,
            self.max_leaf_nodes,
            self.min_impurity_decrease,
            self.min_gain,
        )
        criterion = (CLASS_CRITERIA | VALUE_CRITERIA)[self.criterion]
        splitter = self._splitter(criterion, self.min_samples_leaf)
        held_out = self._hold_out(targets)
        matrix, targets = _without(held_out, matrix, targets)
        sample = Sample.whole(targets)._replace(is_fractional=matrix.has_missing)
        tree = grow(matrix, sample, splitter, stops)
        finished = not (Stop.TIME.value in tree.stop or Stop.MAX_PARTS.value in tree.stop)
        return Growth(splitter, held_out, tree, tree, finished=finished)

    @property
    def nested_parameter(self) -> str:
        # Pruning and a limit on the leaves both depend on what lies below.
        is_pruned = self._collapses or any(getattr(self, kind) for kind in PRUNINGS[1:])
        return "" if is_pruned or self.max_leaf_nodes else "max_depth"

    def reduced_to(self, size: int | None) -> Self:
        model, whole = copy.copy(self), self.growth_.tree
        tree = whole.keep(whole.depth <= min(size or math.inf, whole.depth.max()))
        tree.stop[tree.is_leaf & (tree.stop == Stop.NOT_STOPPED)] = Stop.DEPTH
        model.max_depth, model.growth_ = size, replace(self.growth_, grown=tree, tree=tree)
        return model

    def pruning_strengths(self) -> dict[str, Any]:
        return {"collapse": self._collapses} | {kind: getattr(self, kind) for kind in PRUNINGS[1:]}

    def _hold_out(self, targets: Floats) -> Bools:
        """The rows kept for reduced-error pruning: a share of each class, rounded up overall."""
        n_rows = targets.shape[1]
        held_out = np.zeros(n_rows, bool)
        if self.validation_fraction is not None:
            count = max(1, math.ceil(round(self.validation_fraction * n_rows, 9)))
            if count >= n_rows:
                cause = f"Holding rows out leaves none of the {n_rows} row(s) to grow the tree on."
                less = [lower("validation_fraction")] if n_rows > 1 else []
                off = Remedy("set", "pruning", None, "turn validation_fraction off")
                raise Refusal(Advice(cause, *less, off))
            order = shuffled_by_class(targets, self.random_state)
            held_out[order[(2 * np.arange(count) + 1) * n_rows // (2 * count)]] = True
        return held_out

    def _exact_values(self, feature: int) -> Array:
        # C4.5's thresholds are training values.
        tree = self.growth_.tree
        return tree.around(np.flatnonzero(tree.feature == feature))[0]

    def _leaf_values(self, X: Any) -> Floats:
        matrix = self.encode(X)
        return missing_values.answers(self.growth_.tree, matrix)

    def get_n_leaves(self) -> int:
        self.require_fitted()
        return len(self.growth_.tree.leaves)

    def get_depth(self) -> int:
        """The largest number of splits between the root and a leaf."""
        self.require_fitted()
        tree, depth = self.growth_.tree, np.zeros(len(self.growth_.tree), np.intp)
        for nodes in tree.levels():
            parents = tree.parent[nodes]
            depth[nodes] = depth[parents] + (tree.raised[parents] == NONE)
        return int(depth[tree.leaves].max())

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the impurity that the splits remove."""
        self.require_fitted()
        return as_shares(self.growth_.tree.removed_by_feature()[0])

    def cost_complexity_pruning_path(self, X: Any, y: Any) -> PruningPath:
        """Grow a tree with these settings, and cut its weakest link until only the root is left."""
        model = clone(self).set_params(ccp_alpha=0.0).fit(X, y)
        rows, strengths = model.encode_with_targets(X, y), model.pruning_strengths()
        tree = model.growth_.pruned_before("ccp_alpha", *rows, strengths).tree
        as_leaf = pruning.leaf_impurities(tree)
        links = list(pruning.weakest_links(tree, as_leaf))
        added = np.cumsum([0.0] + [link.after for link in links])
        alphas = np.array([0.0] + [link.before for link in links])
        return PruningPath(alphas, as_leaf[tree.leaves].sum() + added)


def shuffled_by_class(targets: Floats, random_state: Any) -> Ints:
    """The rows in random order within each class, so that every k-th row is a stratified sample."""
    order = checks.make_rng(random_state).permutation(targets.shape[1])
    return order[targets.argmax(axis=0)[order].argsort(kind="stable")]
