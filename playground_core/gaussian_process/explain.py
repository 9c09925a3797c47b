"""The calculation of a Gaussian process's prediction: the kernel, the mean and the variance."""

import numpy as np

from playground_core.explanation.arithmetic import Expression, exp, maximum, number, sqrt
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.formulas import dot, squared_length
from playground_core.explanation.phrases import largest, sentences, short_total, shortening_remark
from playground_core.explanation.tabulate import MAX_COLUMNS, row_numbers, table_of
from playground_core.formatting import show
from playground_core.gaussian_process.estimator import GaussianProcessRegressor
from playground_core.numerics.linalg import solve_lower
from playground_core.validation.checks import Array, Floats


@explain.register
def _gaussian_process(model: GaussianProcessRegressor, row: Array, names: Names) -> Explanation:
    x = model.check_query([row])[0]
    k = model.kernel(x[None], model.X_train_)[0]
    v, shown = solve_lower(model.L_, k), largest(k * model.weights_)[0]
    kernels = [Line(f"k(row {names.row(i)})", _kernel(model, x, model.X_train_[i])) for i in shown]
    mean = Line("mean", dot(model.weights_, k))
    left = number(model.signal_variance_) - squared_length(v)
    variance = Line("variance", left if left.value >= 0 else maximum(left, 0))
    sd = Line("standard deviation", sqrt(variance.value))
    lumped = shortening_remark(len(k), "row")
    steps = [
        Step(
            "Find the kernel between the point and each training row",
            r"k_i = s^2 \exp\left(-\frac{\lVert x - x_i \rVert^2}{2 \ell^2}\right)",
            kernels,
            remark=f"These {len(shown)} rows have the largest terms in the mean." if lumped else "",
        ),
        _solving_step(model, v, shown, names),
        Step("Find the posterior mean", r"\mu = \sum_i w_i k_i", [mean], remark=lumped),
        Step(
            "Find the posterior variance",
            r"\sigma^2 = s^2 - \sum_i v_i^2",
            [variance, sd],
            remark="This is the uncertainty about the function. It leaves out the noise.",
        ),
    ]
    if model.normalize_y:
        mean = Line(f"mean of {names.target}", number(mean.value) * model.y_scale_ + model.y_mean_)
        sd = Line("its standard deviation", number(sd.value) * model.y_scale_)
        remark = "The target was standardised by its training mean and standard deviation."
        steps.append(Step("Return to the target's units", lines=[mean, sd], remark=remark))
    spread = sqrt(number(sd.value) ** 2 + number(model.noise_std_) ** 2)
    margin = Line("margin", number(model.critical_value_) * spread)
    formula = r"\mu \pm t^* \sqrt{\sigma^2 + \sigma_\text{noise}^2}"
    remark = "t* is 1.96, or the larger value of Student's t if few rows estimate the noise."
    steps.append(Step("Add the noise, for a new row's 95% interval", formula, [margin], {}, remark))
    sentence = (
        f"The predicted {names.target} is {show(mean.value)}, where the function has a standard "
        f"deviation of {show(sd.value)}. A new row's 95% interval is "
        f"{show(mean.value - margin.value)} to {show(mean.value + margin.value)}."
    )
    given = {"ℓ": model.length_scale_, "s²": model.signal_variance_, "α": model.noise_variance_}
    lines = [Line(name, number(value)) for name, value in given.items()]
    return Explanation(sentence, steps, mean.value, given=lines)


def _kernel(model: GaussianProcessRegressor, x: Floats, z: Floats) -> Expression:
    squared = short_total((x - z) ** 2, lambda j: (number(x[j]) - z[j]) ** 2)
    if len(x) > MAX_COLUMNS:
        squared = number(squared.value)
    similarity = exp(-squared / (number(2) * number(model.length_scale_) ** 2))
    return number(model.signal_variance_) * similarity


def _solving_step(model: GaussianProcessRegressor, v: Floats, shown: Array, names: Names) -> Step:
    is_small = len(v) <= MAX_COLUMNS
    K = model.kernel(model.X_train_, model.X_train_) if is_small else np.empty((0, 0))
    table = table_of(
        row_numbers(names, shown),
        *((f"K, row {names.row(i)}", column) for i, column in enumerate(K)),
        ("standardised y" if model.normalize_y else "y", model.y_train_[shown]),
        ("w", model.weights_[shown]),
        ("v", v[shown]),
    )
    remark = sentences(
        "K is the kernel between the training rows, and L is the Cholesky factor: L Lᵀ = K + αI.",
        "The weights w are the same for every point.",
    )
    return Step("Solve for w and v", r"(K + \alpha I)\, w = y, \quad L v = k", (), table, remark)
