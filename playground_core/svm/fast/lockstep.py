"""SMO's pair steps for many pairs of classes at once, so that they share each NumPy call."""

from collections.abc import Iterator
from itertools import combinations, count

import numpy as np

from playground_core.resources import progress
from playground_core.svm.fast.smo import MIN_CURVATURE, pair_steps_before_newton, tie_breaks
from playground_core.svm.problem import DualSolution, Problem
from playground_core.validation.checks import Floats, Ints

# A batch holds the kernel's value for every two of its rows.
MAX_TABLE_ROWS = 1200
# Fewer problems than this are quicker one by one.
MIN_TOGETHER = 5


def pays(sizes: Ints) -> bool:
    """Whether classes with these numbers of rows make batches of many pairs."""
    return len(sizes) > 3 and 6 * sizes.mean() <= MAX_TABLE_ROWS


def batches(sizes: Ints) -> Iterator[list[tuple[int, int]]]:
    """Every pair of the classes with these `sizes`, in batches that have few rows between them."""
    groups, done = [[0]], set[tuple[int, int]]()
    for label in range(1, len(sizes)):
        if sizes[groups[-1][0] : label + 1].sum() > MAX_TABLE_ROWS / 2:
            groups.append([])
        groups[-1].append(label)
    if sizes.sum() <= MAX_TABLE_ROWS:
        groups = [list(range(len(sizes))), []]
    for first, second in combinations(groups, 2):
        yield [pair for pair in combinations(first + second, 2) if pair not in done]
        done.update(combinations(first + second, 2))


def head_starts(problems: list[Problem], X: Floats, max_iter: int) -> dict[int, DualSolution]:
    """A state of `smo` before its first Newton step, by each problem's place in the list.

    The problems are on rows of X. There are no states if stepping together would not pay.
    """
    if len(problems) < MIN_TOGETHER:
        return {}
    rows, places = np.unique(np.concatenate([one.rows for one in problems]), return_inverse=True)
    if len(rows) > MAX_TABLE_ROWS:
        return {}
    kernel, tol, starts = problems[0].kernel, problems[0].tol, {}
    K, sizes = kernel(X[rows], X[rows]), np.array([len(one.rows) for one in problems])

    def padded(values: np.ndarray) -> np.ndarray:
        """Shaped (problems, variables). The padding has low = high = 0, so it never moves."""
        result = np.zeros((len(sizes), sizes.max()), values.dtype)
        result[np.arange(sizes.max()) < sizes[:, None]] = values
        return result

    places, diagonal = padded(places), padded(kernel.diagonal(X[rows])[places])
    flat = np.maximum(MIN_CURVATURE * diagonal.max(axis=1, keepdims=True), 1e-200)
    C = padded(np.concatenate([one.C * one.signs for one in problems]))
    a, residuals, low, high = np.zeros(C.shape), np.sign(C), np.minimum(C, 0), np.maximum(C, 0)
    ties = tie_breaks(sizes.max(), tol)
    at_high, at_low = np.where([a < high, a > low], ties, np.inf)
    limits = np.array([pair_steps_before_newton(one) for one in problems])
    indices, steps = np.arange(len(problems)), np.zeros(len(problems), int)

    for n_iter in count():
        # This is the loop of `smo`, except that i and j index the flattened arrays.
        firsts = np.arange(0, a.size, len(ties))
        i = firsts + (residuals - at_high).argmax(axis=1)
        violations = residuals.take(i)[:, None] - (residuals + at_low)
        running = (violations.take(firsts + violations.argmax(axis=1)) > tol) & (steps < limits)
        if np.count_nonzero(running) < MIN_TOGETHER or n_iter == max_iter or progress.checkpoint(0):
            running[:] = False
        K_i = K.take(places + len(K) * places.take(i)[:, None], mode="clip")
        curvatures = np.maximum(diagonal.take(i)[:, None] + diagonal - 2 * K_i, flat)
        violations /= np.sqrt(curvatures)
        j = firsts + violations.argmax(axis=1)
        moved = np.array([i, j])
        before, bounds = a.take(moved), np.array([high.take(i), low.take(j)])
        room = np.abs(bounds - before)
        best = (residuals.take(i) - residuals.take(j)) / curvatures.take(j)
        step = np.where(running, np.minimum(best, np.minimum(room[0], room[1])), 0.0)
        after = np.where(step == room, bounds, before + np.array([step, -step]))
        a.put(moved, after)
        K_i -= K.take(places + len(K) * places.take(j)[:, None], mode="clip")
        K_i *= step[:, None]
        residuals -= K_i
        own_ties = ties.take(moved - firsts)
        at_high.put(moved, np.where(after < high.take(moved), own_ties, np.inf))
        at_low.put(moved, np.where(after > low.take(moved), own_ties, np.inf))
        steps += running

        # Problems that have ended take steps of 0, until there are enough to be worth removing.
        if np.count_nonzero(running) < 0.8 * len(running):
            for at, index in zip((~running).nonzero()[0], indices[~running].tolist(), strict=True):
                own = a[at, : sizes[index]].copy(), residuals[at, : sizes[index]].copy()
                starts[index] = DualSolution(*own, "Pair", n_iter=int(steps[at]))
            if not running.any():
                break
            state = a, residuals, low, high, at_low, at_high, places, diagonal, flat
            a, residuals, low, high, at_low, at_high, places, diagonal, flat = (
                array[running] for array in state
            )
            indices, limits, steps = indices[running], limits[running], steps[running]
    return starts
