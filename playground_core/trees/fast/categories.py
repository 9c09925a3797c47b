"""The shapes of a split on a text column: a branch for each category, or two subsets of them.

All the text columns are searched at all the nodes of a level at once. A pair is one column at one
node.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from playground_core.trees.criteria import TIE, Criterion, n_log_n, split_information
from playground_core.trees.fast.thresholds import SCAN_SIZE, Level, scan
from playground_core.trees.missing_values import SLIVER
from playground_core.trees.routes import Routes
from playground_core.trees.tree import runs
from playground_core.validation.checks import Array, Bools, Floats, Ints

# 8 categories can be divided in 127 ways, and each further one doubles that.
MAX_TO_TRY_EVERY_SUBSET = 8
# Past this, branches that no row takes would swamp the tree.
MAX_WITH_EMPTY_BRANCHES = 32

# Each pair's score (−∞ if it has no split), gain and split information, and their routes.
TextSplits = tuple[Floats, Floats, Floats | float, Routes]


class Contingency(NamedTuple):
    """An entry for each category that is present in each pair, sorted by pair."""

    pair: Ints
    category: Ints
    sums: Floats
    # None if any number of rows will do.
    n_rows: Ints | None
    # The rest are for each pair: its first entry, its number of entries, the number of categories
    # in its whole column, and its node's sums.
    first: Ints
    n_present: Ints
    n_categories: Ints
    whole: Floats

    def per_pair(self, amounts: Array) -> Floats:
        return np.add.reduceat(amounts, self.first, axis=-1, dtype=np.float64)


def contingency(level: Level, codes: Array, n_categories: Ints, min_rows: int) -> Contingency:
    """`codes` is (tried, rows). `n_categories` is (tried, nodes), with 0 for a numeric column."""
    # Every category of every pair has a bin. One more bin takes the numeric cells, whose code is 0.
    ends = n_categories.cumsum(dtype=np.int64).reshape(n_categories.shape)
    starts, n_bins, is_text = ends - n_categories, ends.item(-1), n_categories > 0
    bins = np.where(is_text, starts, n_bins).take(level.node, 1, mode="clip")
    bins += codes
    used, bins = _without_most_empty(bins, n_bins + 1, level.n_classes)
    sums = level.sums_by_group(bins, len(used))
    kept = ((sums[0] > 0) & (used < n_bins)).nonzero()[0]
    n_rows = np.bincount(bins.ravel())[kept] if min_rows > 1 else None

    used, pairs = used[kept], is_text.ravel().nonzero()[0]
    starts, n_categories = starts.take(pairs), n_categories.take(pairs)
    edges = np.append(used.searchsorted(starts), len(used))
    n_present = edges[1:] - edges[:-1]
    pair = np.arange(len(pairs)).repeat(n_present)
    whole = level.sums_by_group(level.node[None], len(level.n_rows)).take(pairs, 1, mode="wrap")
    entries = pair, (used - starts[pair]).astype(np.intp, copy=False), sums.take(kept, 1), n_rows
    return Contingency(*entries, edges[:-1], n_present, n_categories, whole)


def _without_most_empty(bins: Array, n_bins: int, n_classes: int) -> tuple[Array, Ints]:
    """The bins that are worth keeping, and each cell's place among them."""
    if n_bins * n_classes <= bins.size:
        return np.arange(n_bins), bins.astype(np.intp, copy=False)
    if n_bins > 16 * bins.size:
        return np.unique(bins, return_inverse=True)
    is_used, place = np.zeros(n_bins, bool), np.empty(n_bins, np.int32)
    is_used[bins] = True
    used = is_used.nonzero()[0]
    place[used] = np.arange(len(used))
    return used, place[bins].astype(np.intp)


def _gains(present: Contingency, routes: Routes, criterion: Criterion) -> tuple[Floats, Floats]:
    """The gain and the split information of each pair's split in two."""
    left, whole = present.per_pair(present.sums * (1 - routes.branch)), present.whole
    with np.errstate(divide="ignore", invalid="ignore"):
        gain = np.where(left[0] < whole[0], criterion.gain(left, whole), 0.0)
    return gain, split_information(left[0], whole[0])


def branch_per_category(
    present: Contingency, criterion: Criterion, min_rows: int, c45: bool
) -> TextSplits:
    """ID3 wants `min_rows` in every branch that has rows; C4.5 only in two of them."""
    whole = present.whole
    remaining = present.per_pair(criterion.total_impurity(present.sums))
    gain = (criterion.total_impurity(whole) - remaining) / whole[0]
    information = (n_log_n(whole[0]) - present.per_pair(n_log_n(present.sums[0]))) / whole[0]
    allowed = present.per_pair(present.sums[0] >= min_rows - SLIVER) >= 2
    if not c45 and present.n_rows is not None:
        allowed &= present.per_pair(present.n_rows < min_rows) == 0

    has_many = present.n_categories > MAX_WITH_EMPTY_BRANCHES
    pair, branch = runs(np.where(has_many, present.n_present, present.n_categories))
    category = branch.copy()
    category[has_many[pair]] = present.category[has_many[present.pair]]
    return np.where(allowed, gain, -np.inf), gain, information, Routes(pair, category, branch)


def two_subsets(
    present: Contingency, criterion: Criterion, min_rows: int, in_full: bool
) -> TextSplits:
    """CART's split. The subset that holds the first category goes left."""
    n_present, terms = present.n_present, present.sums
    if criterion.is_variance:
        terms = terms - terms[0] * (present.whole / present.whole[0]).take(present.pair, 1)
        terms[0] = present.sums[0]
    is_sorted = (present.n_categories > MAX_TO_TRY_EVERY_SUBSET) & (n_present > 2)
    score, subset = _try_every_subset(
        present, terms, (n_present > 1) & ~is_sorted, criterion, min_rows
    )
    side = subset[present.pair] >> np.arange(len(present.pair)) - present.first[present.pair] & 1
    if is_sorted.any():
        entries = is_sorted[present.pair].nonzero()[0]
        score[is_sorted], side[entries] = _try_in_order(
            present, terms, entries, n_present[is_sorted], criterion, min_rows
        )
    routes = Routes(present.pair, present.category, side ^ side[present.first][present.pair])
    gain, information = _gains(present, routes, criterion) if in_full else (score, 0.0)
    return score, gain, information, routes


@cache
def _subsets(n_categories: int) -> Floats:
    """Which categories each subset holds, from the binary digits of 1, 2, 3…"""
    return (np.arange(1, 2 ** (n_categories - 1))[:, None] >> np.arange(n_categories - 1) & 1) * 1.0


def _try_every_subset(
    present: Contingency, terms: Floats, wanted: Bools, criterion: Criterion, min_rows: int
) -> tuple[Floats, Ints]:
    """Each pair's best score, and its subset as binary digits. Like sizes are scored together."""
    score, best = np.full(len(wanted), -np.inf), np.zeros(len(wanted), np.intp)
    sizes = np.where(wanted, present.n_present, 0).astype(np.int8)
    waiting = sizes.argsort(kind="stable")
    ends = np.bincount(sizes, minlength=2).cumsum().tolist()
    end = len(waiting)
    while end > ends[1]:
        width = sizes.item(waiting[end - 1])
        room = max(1, SCAN_SIZE // (len(terms) << width))
        # A few smaller pairs cost less here than in a pass of their own.
        start = max(ends[1], end - room, min(ends[width - 1], end - room // 8))
        pairs, end, member = waiting[start:end], start, _subsets(width)
        entries = present.first[pairs] + np.arange(width - 1)[:, None]
        left = member @ terms.take(entries, 1, mode="clip")
        with np.errstate(divide="ignore", invalid="ignore"):
            if criterion.is_variance:
                scores = np.einsum("ksp,ksp->sp", left[1:], left[1:])
                scores /= left[0] * (present.whole[0][pairs] - left[0])
            else:
                scores = criterion.score(left, present.whole[:, None, pairs])
        if start < ends[width - 1]:
            scores[np.arange(1, len(member) + 1)[:, None] >> sizes[pairs] - 1 > 0] = -np.inf
        if present.n_rows is not None:
            n_left = member @ present.n_rows.take(entries, mode="clip")
            n_right = present.per_pair(present.n_rows)[pairs] - n_left
            scores[np.minimum(n_left, n_right) < min_rows] = -np.inf
        score[pairs] = top = np.maximum.reduce(scores)
        best[pairs] = (scores >= top - TIE).argmax(axis=0) + 1
    return score, best


def _try_in_order(
    present: Contingency,
    terms: Floats,
    entries: Ints,
    n_present: Ints,
    criterion: Criterion,
    min_rows: int,
) -> tuple[Floats, Ints]:
    """Sort the categories by their mean, or by each class's share, and split them like numbers.

    In regression and with two classes, the best subset is always one of these splits.
    """
    sums, terms = present.sums.take(entries, 1), terms.take(entries, 1)
    means = (sums[1:] if len(sums) > 3 else sums[1:2]) / sums[0]
    pair = np.arange(len(n_present)).repeat(n_present)
    level = Level(entries, pair, terms, n_present)
    if criterion.is_variance:
        counts = terms[0].astype(np.int64)
        sizes = counts if (counts == terms[0]).all() else terms[0]
        level = level._replace(terms=terms[1:] / terms[0], is_centred=True, weights=sizes)
    score, side = np.full(len(n_present), -np.inf), np.zeros(len(pair), bool)
    step = max(1, SCAN_SIZE // terms.size)
    for first in range(0, len(means), step):
        ranks = np.unique(means[first : first + step], return_inverse=True)[1]
        scanned = scan(level, ranks, criterion, 1, repeats=False)
        if present.n_rows is not None:
            n_left, n_rows = scanned.running(present.n_rows[entries])
            scanned.scores[np.minimum(n_left, n_rows - n_left) < min_rows] = -np.inf
        best = scanned.best_of_all()
        better = scanned.scores.take(best) > score + TIE
        score = np.where(better, scanned.scores.take(best), score)
        changed = better[pair].nonzero()[0]
        cut = best[pair[changed]]
        place = cut - cut % len(pair) + changed
        side[scanned.order.take(place)] = place > cut
    return score, side
