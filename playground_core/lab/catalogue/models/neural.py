"""Catalogue entries for the perceptron and the neural network."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from playground_core import neural
from playground_core.lab.catalogue import margin_losses, straight
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Case, Caveat, random_draws
from playground_core.lab.catalogue.controls import (
    AUTO,
    MODEL_SEED,
    Choice,
    Params,
    Sizes,
    Slider,
    count_slider,
    fraction_slider,
)
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.catalogue.entry import Entry, Picture, Tuning, shows
from playground_core.lab.catalogue.export import (
    Export,
    SklearnEquivalent,
    SourceCode,
    sklearn_equivalent,
)
from playground_core.lab.catalogue.inputs import Inputs, table_memory
from playground_core.lab.catalogue.models.linear import BATCH_SIZE, START_WEIGHTS
from playground_core.lab.catalogue.places import Points
from playground_core.neural import network
from playground_core.neural.perceptron import one_epoch

SHUFFLE = Choice(
    "model.shuffle",
    "Row order",
    "Exercises visit the rows in order; shuffling helps if they are sorted by class.",
    True,
    options={False: "As given", True: "Shuffled"},
)
# Real tables are often sorted by class, and the line would then favour the last class.
ORDER = replace(
    SHUFFLE,
    help=f"Automatic takes up to {HOMEWORK_ROWS} rows in order, as by hand, and shuffles more.",
    default=AUTO,
    options={AUTO: "Automatic", **SHUFFLE.options},
    automatic=lambda rows: len(rows.y) > HOMEWORK_ROWS,
)
EPOCHS = count_slider(
    "model.max_iter",
    "Max epochs",
    "It stops sooner if it gets through all the rows with no mistake.",
    30,
    high=1000,
    log=True,
)


def _can_tie(case: Case) -> bool:
    """Whether a score can be exactly 0 on paper, but not in floating point."""
    model = case.model
    given = [part for part in (model.coef_init, model.intercept_init) if part is not None]
    numbers = np.concatenate([case.X.ravel(), [model.eta0], *map(np.ravel, given)])
    is_short = np.isclose(case.X, case.X.round(4), rtol=1e-12, atol=0).all()
    return bool(is_short and (numbers * 4 % 1).any()) or model.tie_ > 1e-7 * model.eta0


PERCEPTRON = Entry(
    "perceptron",
    "classify",
    "Perceptron",
    neural.Perceptron,
    About.load("perceptron"),
    controls=(
        EPOCHS,
        ORDER,
        Slider(
            "model.eta0",
            "Learning rate",
            "Sets the size of each update. If the weights start at 0, it only rescales them.",
            1.0,
            low=0.001,
            high=100,
            log=True,
        ),
        START_WEIGHTS,
        replace(MODEL_SEED, when=("shuffle", (AUTO, True))),
    ),
    code=shows(one_epoch),
    code_note="Each epoch runs this function once.",
    straight=straight.PERCEPTRON,
    fixed={"tol": None},
    inputs=Inputs(max_rows=10_000, largest_value=100),
    picture=Picture(
        panels=("updates", "equation"), overlay="normals", margin_loss=margin_losses.PERCEPTRON
    ),
    export=Export(
        sklearn_equivalent("linear_model.Perceptron", unless=lambda params: "coef_init" in params),
        caveats=(
            random_draws(lambda case: case.model.shuffle),
            Caveat("scikit-learn lets rounding decide a score that is 0 on paper", _can_tie),
        ),
    ),
)

ALPHA = Slider(
    "model.alpha",
    "Penalty α",
    "A larger α shrinks the weights and smooths the fit.",
    0.1,
    low=1e-4,
    high=100,
    log=True,
    before=(0, "none"),
    folded=True,
)
NETWORK_CONTROLS = (
    Sizes(
        "model.hidden_layer_sizes",
        "Units by layer",
        "More hidden units fit more complex shapes, and each layer builds on the one before.",
        (8, 6),
        max_count=3,
        largest=16,
    ),
    Choice(
        "model.activation",
        "Activation",
        "The non-linear function applied to each unit's sum. With none, the network is linear.",
        "tanh",
        options={"relu": "ReLU", "tanh": "tanh", "logistic": "Logistic", "identity": "None"},
    ),
    Slider(
        "model.learning_rate_init",
        "Learning rate",
        "Larger steps learn faster, until they overshoot.",
        0.03,
        low=1e-4,
        high=100,
        log=True,
    ),
    replace(
        EPOCHS,
        help="An epoch is one pass over the rows. It stops sooner once the loss has converged.",
        default=500,
        high=3000,
    ),
    Choice(
        "model.solver",
        "Optimiser",
        "SGD takes plain gradient steps; Adam adapts the step size for each weight.",
        "adam",
        options={"adam": "Adam", "sgd": "Descent (SGD)"},
        folded=True,
    ),
    fraction_slider(
        "model.momentum",
        "Momentum",
        "Keeps this share of the last step, which speeds up descent on a plateau.",
        0.0,
        high=0.99,
        when=("solver", ("sgd",)),
        folded=True,
    ),
    replace(BATCH_SIZE, folded=True),
    replace(SHUFFLE, folded=True, when=("batch_size", tuple(range(1, 257)))),
    ALPHA,
    Points(
        "model.weights_init",
        "Starting weights",
        "For an exercise: unit by unit, its weights and then its bias, with commas between.",
        max_count=100,
        folded=True,
    ),
    MODEL_SEED,
)


def _network_code(model: Any) -> list[Callable[..., object]]:
    return [network.train, network.forward, network.backward, type(model.optimiser()).step]


def _network_equivalent(path: str) -> Callable[[Params], SklearnEquivalent | None]:
    def found(params: Params) -> SklearnEquivalent | None:
        if params["weights_init"]:
            return None
        # Our defaults are scikit-learn's, so these need no mention.
        usual = neural.MLPRegressor(weights_init=params["weights_init"]).get_params()
        same = {name: value for name, value in params.items() if value != usual[name]}
        same["batch_size"] = same["batch_size"] or SourceCode("len(y[train])")
        if not same.pop("scale_target", False):
            return SklearnEquivalent(path, same)
        scaler = {"transformer": "preprocessing.StandardScaler"}
        return SklearnEquivalent(
            path, same, wrapper="compose.TransformedTargetRegressor", wrapper_parts=scaler
        )

    return found


def _network_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    """Peak bytes: each unit's activation and δ for each row, and each unit's surface."""
    units = sum(model.hidden_layer_sizes) + classes
    # The inputs' own surfaces take about as much as a table of 2,000 rows.
    return table_memory(model, max(rows, 2000), inputs, classes) + 8 * (4 * rows + 20_000) * units


def _magnifies_rounding(case: Case) -> bool:
    losses = case.model.loss_curve_
    return case.is_unscaled or bool((np.diff(losses)[30:] > 0).sum() > 5)


NETWORK = Entry(
    "mlp",
    "classify",
    "Neural network",
    neural.MLPClassifier,
    About.load("mlp"),
    controls=NETWORK_CONTROLS,
    code=_network_code,
    # Ten epochs without progress are often only a plateau before a pattern is found.
    fixed={"n_iter_no_change": 30, "nesterovs_momentum": False},
    inputs=Inputs(max_rows=10_000, largest_value=20, memory=_network_memory),
    picture=Picture(
        panels=("network", "epochs"),
        insets=("network", "two-losses"),
        margin_loss=margin_losses.LOG,
    ),
    tuning=Tuning(
        search={ALPHA.key: (0.1, 3.0)},
        by_hand={"model.hidden_layer_sizes": (2,), "model.solver": "sgd", ALPHA.key: 0},
        is_slow=True,
    ),
    export=Export(
        _network_equivalent("neural_network.MLPClassifier"),
        caveats=(
            Caveat("steps that overshoot magnify differences of rounding", _magnifies_rounding),
        ),
    ),
)

ENTRIES = (
    PERCEPTRON,
    NETWORK,
    replace(
        NETWORK,
        task="regress",
        about=About.load("mlp-regress"),
        estimator=neural.MLPRegressor,
        controls=(
            *NETWORK_CONTROLS,
            Choice(
                "model.scale_target",
                "Target",
                "As a z-score, a target of any size suits the same rate and starting weights.",
                True,
                options={True: "Z-score", False: "As it is"},
                folded=True,
            ),
        ),
        score="",
        export=replace(
            NETWORK.export, equivalent=_network_equivalent("neural_network.MLPRegressor")
        ),
    ),
)
