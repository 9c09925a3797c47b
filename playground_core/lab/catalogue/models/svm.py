"""Catalogue entries for support vector machines."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from playground_core.lab.catalogue import margin_losses, scales, straight
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Case, Caveat, slow_unscaled
from playground_core.lab.catalogue.controls import AUTO, Choice, Slider, count_slider
from playground_core.lab.catalogue.entry import Entry, Picture, Tuning
from playground_core.lab.catalogue.export import Export, sklearn_equivalent
from playground_core.lab.catalogue.inputs import Inputs, pairs_memory
from playground_core.lab.catalogue.models.linear import CLASS_WEIGHT
from playground_core.svm import SVC, SVR, textbook

KERNEL = Choice(
    "model.kernel",
    "Kernel",
    "Sets the shapes that the model can draw.",
    "rbf",
    options={"linear": "Linear", "poly": "Polynomial", "rbf": "RBF"},
)
PENALTY = Slider(
    "model.C",
    "C",
    "A larger C tolerates fewer points on the wrong side of the margin.",
    1.0,
    low=0.001,
    high=10_000,
    log=True,
)
KERNEL_SHAPE = (
    Slider(
        "model.gamma",
        "γ",
        "A larger γ makes each point's influence more local, so the fit is more complex.",
        "scale",
        low=0.001,
        high=1000,
        log=True,
        before=("scale", "auto"),
        span=scales.gamma_span,
        units=("distances",),
        when=("kernel", ("rbf", "poly")),
    ),
    count_slider(
        "model.degree",
        "Kernel degree",
        "A higher degree allows a more complex curve.",
        3,
        high=6,
        when=("kernel", ("poly",)),
    ),
    Slider(
        "model.coef0",
        "Kernel constant",
        "Above 0, the kernel includes the lower powers too.",
        1.0,
        low=0,
        high=5,
        step=0.1,
        when=("kernel", ("poly",)),
        folded=True,
    ),
)


def _on_boundary(case: Case) -> bool:
    if case.n_classes > 2:
        return False
    scores = case.model.decision_function(case.X)
    return bool(np.abs(scores - (case.threshold or 0)).min() < case.model.tol)


def _bias_is_loose(case: Case) -> bool:
    """Whether every α of two classes is at its limit, so that no row determines b."""
    sizes = np.unique(case.y_train, return_counts=True)[1]
    at_limit = np.count_nonzero(case.model.n_support_ == sizes)
    return case.model.class_weight is not None and bool(at_limit > 1)


SLOW_KERNEL = slow_unscaled(lambda case: case.model.kernel != "rbf")


def _solver_code(model: SVC | SVR) -> list[Callable[..., object]]:
    return [textbook.interior_point if model.machines_[0].kernel.has_features else textbook.smo]


ENTRIES = (
    Entry(
        "svm",
        "classify",
        "Support vector machine",
        SVC,
        About.load("svm"),
        controls=(
            KERNEL,
            replace(PENALTY, after=(math.inf, "hard margin")),
            *KERNEL_SHAPE,
            CLASS_WEIGHT,
        ),
        code=_solver_code,
        score="margin",
        straight=straight.HINGE,
        inputs=Inputs(max_rows=4000, memory=pairs_memory),
        picture=Picture(
            panels=("margin", "lift"), overlay="margins", margin_loss=margin_losses.HINGE
        ),
        tuning=Tuning(
            is_slow=True, search={"model.C": (1.0, 10.0)}, balancing={CLASS_WEIGHT.key: "balanced"}
        ),
        export=Export(
            sklearn_equivalent("svm.SVC", unless=lambda params: params["C"] == math.inf, tol=1e-6),
            caveats=(
                SLOW_KERNEL,
                Caveat("a row lies on the boundary, within the solvers' tolerance", _on_boundary),
                Caveat("with every row inside the margin, the bias is not unique", _bias_is_loose),
            ),
        ),
    ),
    Entry(
        "svm",
        "regress",
        "Support vector regression",
        SVR,
        About.load("svm-regress"),
        controls=(
            KERNEL,
            replace(
                PENALTY,
                help="A larger C tolerates fewer points outside the tube.",
                default=AUTO,
                span=scales.svr_c_span,
                units=("target",),
                automatic=scales.svr_c,
            ),
            Slider(
                "model.epsilon",
                "Tube ε",
                "Errors smaller than ε cost nothing.",
                AUTO,
                low=0.001,
                high=10,
                log=True,
                span=scales.tube_span,
                units=("target",),
                automatic=scales.tube,
            ),
            *KERNEL_SHAPE,
        ),
        code=_solver_code,
        straight=straight.TUBE,
        inputs=Inputs(max_rows=3000, memory=pairs_memory),
        picture=Picture(panels=("tube",), overlay="tube"),
        tuning=Tuning(
            is_slow=True,
            search={"model.C": (1.0, 10.0), "model.epsilon": (0.1,)},
            in_target_units=("model.C", "model.epsilon"),
        ),
        export=Export(
            sklearn_equivalent("svm.SVR", tol=1e-6),
            caveats=(Caveat("both solvers stop within a small tolerance"), SLOW_KERNEL),
        ),
    ),
)
