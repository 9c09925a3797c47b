"""A linear model's equation in the user's own units."""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from playground_core.formatting import SHOWN_DIGITS, show
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.preprocessing import PolynomialFeatures, StandardScaler
from playground_core.preprocessing.explain import term_name
from playground_core.validation.checks import Floats, Ints

_CHECKED_ROWS = 200
# A float is sure to hold only this many digits.
_MAX_DIGITS = 15


@dataclass(frozen=True)
class Equation:
    """Σ weight × term, where the term "" is the constant. One row of `weights` for each output."""

    terms: list[str]
    weights: Floats
    # Enough digits for the printed equation to give the model's own numbers.
    digits: int
    in_original_units: bool

    def text(self, output: int = 0) -> str:
        parts = [
            ("− " if weight < 0 else "+ ")
            + show(abs(weight), self.digits)
            + (term and f" · {term}")
            for term, weight in zip(self.terms, self.weights[output], strict=True)
            if weight
        ]
        text = " ".join(parts).removeprefix("+ ")
        return "−" + text[2:] if text.startswith("− ") else text or "0"


def weights_of(fit: Fit) -> Floats:
    """The weights on the model's own inputs, shaped (outputs, 1 + inputs), intercept first."""
    return np.column_stack([np.atleast_1d(fit.model.intercept_), np.atleast_2d(fit.model.coef_)])


def equation(fit: Fit, multiply_out: bool = True) -> Equation:
    """The fit's equation: in the original units, unless rounding would then make it inaccurate."""
    fit = fit.on_plain_terms
    weights = weights_of(fit)
    width, powers = len(fit.base_names), _powers(fit)
    train = fit.dataset.train
    inputs = fit.prepare(fit.dataset.X[train[:: 1 + len(train) // _CHECKED_ROWS]])
    design = np.column_stack([np.ones(len(inputs)), inputs])
    scores = design @ weights.T

    if (scaler := fit.scaler) is not None and multiply_out and not fit.term_scaler:
        (offsets, divisors), scaled = _scaling(fit), slice(len(scaler.offset_))
        with np.errstate(all="ignore"):
            expanded = _multiplied_out(weights, powers, offsets, divisors)
            originals = inputs[:, :width] * divisors + offsets
            own_design = np.column_stack(
                [np.prod(originals[:, term > 0] ** term[term > 0], axis=1) for term in powers]
            )
            expanded = _without_rounding_error(expanded, own_design, scores)
            digits = _digits_needed(expanded, own_design, scores)
        if digits:
            names = [name.removesuffix("′") for name in fit.base_names[scaled]]
            names += fit.base_names[len(names) :]
            return Equation(
                ["", *(term_name(names, term) for term in powers[1:])], expanded, digits, True
            )
    weights = _without_rounding_error(weights, design, scores)
    digits = _digits_needed(weights, design, scores) or _MAX_DIGITS
    return Equation(["", *fit.names.features], weights, digits, not (scaler or fit.term_scaler))


def term_values(fit: Fit, in_original_units: bool) -> Floats:
    """The value of each of the equation's terms in each training row, without the constant."""
    fit = fit.on_plain_terms
    if not in_original_units or (scaler := fit.scaler) is None:
        return fit.X_train
    bases, scaled = fit.X_train[:, : len(fit.base_names)].copy(), slice(len(scaler.offset_))
    bases[:, scaled] = scaler.inverse_transform(bases[:, scaled])
    powers = fit.step(PolynomialFeatures)
    return bases if powers is None else powers.transform(bases)


def by_category(fit: Fit, found: Equation) -> dict[str, Equation]:
    """With one number and one category, the straight line of each category that was trained on."""
    dataset, powers, lines = fit.dataset, _powers(fit), {}
    number, category = (0, 1) if dataset.features[0].is_number else (1, 0)
    for code in dataset.features[category].take(dataset.train).distinct:
        values = np.zeros((1, 2))
        values[0, category] = code
        # With the number at 1, a term is 1 for this category's rows and 0 for the others.
        bases = np.append(1, fit.prepare(dataset.inputs(values))[0, 1 : len(fit.base_names)])
        weights = found.weights[0] * np.prod(bases**powers, axis=1)
        line = np.bincount(powers[:, 0], weights).astype(float)[None]
        terms = ["", dataset.features[number].title]
        lines[dataset.features[category].show(code)] = Equation(terms, line, found.digits, True)
    return lines


def scaling_table(fit: Fit, digits: int) -> dict[str, list[str]]:
    """What is subtracted from each scaled feature or term, and what it is then divided by."""
    fit = fit.on_plain_terms
    rows = [
        (name, show(offset, digits), show(divisor, digits))
        for scaler, names in ((fit.scaler, fit.base_names), (fit.term_scaler, fit.names.features))
        if scaler is not None
        for name, offset, divisor in zip(names, scaler.offset_, scaler.divisor_, strict=False)
    ]
    is_z_score = fit.scaler is None or isinstance(fit.scaler, StandardScaler)
    heads = ("Mean", "Standard deviation") if is_z_score else ("Subtract", "Divide by")
    return dict(zip(("Scaled", *heads), map(list, zip(*rows, strict=True)), strict=False))


def on_scaled_inputs(fit: Fit, weights: Floats) -> Floats:
    """Converts weights in the original units to weights on the scaled inputs of `fit`."""
    if fit.scaler is not None:
        offsets, divisors = _scaling(fit)
        weights = _multiplied_out(weights, _powers(fit), -offsets / divisors, 1 / divisors)
    if (scaler := fit.term_scaler) is None:
        return weights
    b, w = weights[:, 0], weights[:, 1:]
    return np.column_stack([b + w @ scaler.offset_, w * scaler.divisor_])


def _powers(fit: Fit) -> Ints:
    """Each term's power of each feature, with the constant first."""
    width, polynomial = len(fit.base_names), fit.step(PolynomialFeatures)
    powers = polynomial.powers_ if polynomial else np.eye(width, dtype=int)
    return np.vstack([np.zeros(width, int), powers])


def _scaling(fit: Fit) -> tuple[Floats, Floats]:
    """Each feature's offset and divisor. Categories come last, and are not scaled."""
    assert fit.scaler is not None
    spare = 0, len(fit.base_names) - len(fit.scaler.offset_)
    return np.pad(fit.scaler.offset_, spare), np.pad(fit.scaler.divisor_, spare, constant_values=1)


def _multiplied_out(weights: Floats, powers: Ints, offsets: Floats, divisors: Floats) -> Floats:
    """The weights after each ((x − offset) / divisor)ⁿ is expanded by the binomial theorem."""
    # A term is keyed by its features and their powers, as a wide table has few in each term.
    terms = [tuple((int(j), int(term[j])) for j in np.flatnonzero(term)) for term in powers]
    totals: dict[tuple, Floats] = defaultdict(lambda: np.zeros(len(weights)))
    for weight, term in zip(weights.T, terms, strict=True):
        for lower in itertools.product(*(range(n + 1) for _, n in term)):
            parts = list(zip(term, lower, strict=True))
            totals[tuple((j, k) for (j, _), k in parts if k)] += weight * math.prod(
                math.comb(n, k) * (-offsets[j]) ** (n - k) / divisors[j] ** n for (j, n), k in parts
            )
    return np.column_stack([totals[term] for term in terms])


def _without_rounding_error(weights: Floats, design: Floats, scores: Floats) -> Floats:
    """Sets each weight that is only rounding error to 0, so that y = 2x is not 4e−16 + 2x."""
    sizes = np.abs(design).max(axis=0)
    return np.where((sizes > 0) & (np.abs(weights) * sizes < 1e-12 * np.ptp(scores)), 0.0, weights)


def _digits_needed(weights: Floats, design: Floats, scores: Floats) -> int | None:
    tolerance = 1e-3 * (np.ptp(scores) or np.abs(scores).max())
    for digits in range(SHOWN_DIGITS, _MAX_DIGITS + 1):
        printed = np.array([[float(f"{weight:.{digits}g}") for weight in row] for row in weights])
        if np.abs(design @ printed.T - scores).max() <= tolerance:
            return digits
    return None
