"""Catalogue entries for regression splines and the Gaussian process."""

from typing import Any

import numpy as np

from playground_core.gaussian_process import GaussianProcessRegressor, posterior
from playground_core.lab.catalogue import scales
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Case, Caveat
from playground_core.lab.catalogue.controls import AUTO, Choice, Params, Slider, count_slider
from playground_core.lab.catalogue.entry import Entry, Picture, Tuning, shows
from playground_core.lab.catalogue.export import Export, SklearnEquivalent, SourceCode
from playground_core.lab.catalogue.inputs import Inputs, table_memory
from playground_core.linear import SplineRegressor
from playground_core.preprocessing.splines import b_splines

# The estimator finds these values itself, as each depends on the others.
_FOUND: dict[str, Any] = {"default": AUTO, "after": (AUTO, AUTO), "log": True}
_LIKELIEST = "Auto has the highest marginal likelihood."


def _splines_equivalent(params: Params) -> SklearnEquivalent:
    shape = {name: params[name] for name in ("n_knots", "degree", "knots", "extrapolation")}
    splines = f"SplineTransformer({', '.join(f'{k}={v!r}' for k, v in shape.items())})"
    imports = ["linear_model.Ridge", "preprocessing.SplineTransformer"]
    if not params["is_curved"].all():
        curved = np.flatnonzero(params["is_curved"]).tolist()
        splines = (
            f"make_column_transformer(\n    ({splines}, {curved}),\n"
            "    remainder=MinMaxScaler(),  # A feature with two values needs no curve.\n)"
        )
        imports += ["compose.make_column_transformer", "preprocessing.MinMaxScaler"]
    steps = SourceCode(splines), SourceCode(f"Ridge(alpha={params['alpha']}, solver='svd')")
    return SklearnEquivalent("pipeline.make_pipeline", {}, arguments=steps, imports=imports)


def _has_equal_knots(case: Case) -> bool:
    return not np.diff(case.model.splines_.knots_[case.model.is_curved_]).all()


def _process_equivalent(params: Params) -> SklearnEquivalent:
    kernel = SourceCode(f"{params['signal_variance']} * RBF({params['length_scale']})")
    return SklearnEquivalent(
        "gaussian_process.GaussianProcessRegressor",
        {"kernel": kernel, "optimizer": None} | {k: params[k] for k in ("alpha", "normalize_y")},
        imports=["gaussian_process.kernels.RBF"],
    )


def _process_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """The kernel matrix, its noisy copy, LAPACK's copy and the Cholesky factor."""
    return table_memory(model, rows, inputs, classes) + 34 * rows**2 + 8_000_000


ENTRIES = (
    Entry(
        "splines",
        "regress",
        "Regression splines",
        SplineRegressor,
        About.load("splines"),
        controls=(
            count_slider(
                "model.n_knots", "Knots", "More knots let the curve bend more.", 5, low=2, high=30
            ),
            count_slider(
                "model.degree",
                "Spline degree",
                "Degree 1 joins straight pieces, and degree 3 joins cubics smoothly.",
                3,
                high=3,
            ),
            Slider(
                "model.alpha",
                "Penalty α",
                "A larger α flattens the curve. Auto has the lowest leave-one-out error.",
                low=1e-6,
                high=10_000,
                **_FOUND,
            ),
            Choice(
                "model.knots",
                "Knot spacing",
                "Quantiles put more knots where there are more rows.",
                "uniform",
                options={"uniform": "Even", "quantile": "Quantiles"},
            ),
            Choice(
                "model.extrapolation",
                "Beyond the knots",
                "Outside the training range, the curve stays level or goes on straight.",
                "constant",
                options={"constant": "Constant", "linear": "Linear"},
                folded=True,
            ),
        ),
        code=shows(b_splines, SplineRegressor.fit, SplineRegressor.curve, SplineRegressor.predict),
        inputs=Inputs(max_rows=10_000, needs_scaling=False, takes_powers=False),
        picture=Picture(panels=("basis",), overlay="knots"),
        tuning=Tuning(search={"model.n_knots": (3, 5, 9)}, by_hand={"model.n_knots": 3}),
        export=Export(
            _splines_equivalent,
            learnt=lambda model: {"alpha": model.alpha_, "is_curved": model.is_curved_},
            caveats=(Caveat("scikit-learn treats equal knots differently", _has_equal_knots),),
        ),
    ),
    Entry(
        "gp",
        "regress",
        "Gaussian process",
        GaussianProcessRegressor,
        About.load("gp"),
        controls=(
            Slider(
                "model.length_scale",
                "Length scale ℓ",
                f"A longer ℓ makes the functions smoother. {_LIKELIEST}",
                low=0.01,
                high=100,
                span=scales.length_span,
                units=("distances",),
                **_FOUND,
            ),
            Slider(
                "model.alpha",
                "Noise variance α",
                f"With less noise, the curve passes closer to the rows. {_LIKELIEST}",
                low=1e-6,
                before=(0.0, "0"),
                high=1000,
                span=scales.process_variance_span,
                units=("target",),
                **_FOUND,
            ),
            Slider(
                "model.signal_variance",
                "Signal variance s²",
                f"How far the prior's functions stray from their mean. {_LIKELIEST}",
                low=1e-6,
                high=1000,
                span=scales.process_variance_span,
                units=("target",),
                folded=True,
                **_FOUND,
            ),
            Choice(
                "model.normalize_y",
                "Standardise the target",
                "If not, the prior's mean is 0, and the variances are in the target's own units.",
                True,
                folded=True,
            ),
        ),
        fixed={"max_tuning_rows": 400},
        code=shows(
            posterior.rbf,
            posterior.condition,
            posterior.posterior,
            posterior.log_marginal_likelihood,
        ),
        inputs=Inputs(max_rows=2000, takes_powers=False, memory=_process_memory),
        picture=Picture(panels=("posterior",), overlay="posterior"),
        tuning=Tuning(
            is_slow=True,
            by_hand={
                "model.length_scale": 2,
                "model.alpha": 0.1,
                "model.signal_variance": 1,
                "model.normalize_y": False,
            },
        ),
        export=Export(
            _process_equivalent,
            learnt=lambda model: {
                "length_scale": model.length_scale_,
                "signal_variance": model.signal_variance_,
                "alpha": model.noise_variance_,
            },
        ),
    ),
)
