"""Support vector machines. Start at `textbook`, which solves the problem in `problem`."""

from playground_core.numerics.surface import fast_surface
from playground_core.svm.estimators import SVC, SVR, settle_ties
from playground_core.svm.explain import prediction, training  # They register.
from playground_core.svm.problem import Machine
from playground_core.validation.checks import Floats


@fast_surface.register
def _classification(model: SVC, xs: Floats, ys: Floats) -> Floats:
    scores = (settle_ties(model.pair_surface(xs, ys, at)) for at in range(len(model.machines_)))
    if len(model.classes_) == 2:
        return next(scores)
    return model.tally(scores, (len(ys), len(xs))).transpose(1, 2, 0)


@fast_surface.register
def _regression(model: SVR, xs: Floats, ys: Floats) -> Floats:
    return model.pair_surface(xs, ys)
