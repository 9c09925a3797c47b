"""Evaluates a printed calculation the way a student would, from its text alone."""

import re
from operator import sub, truediv

import numpy as np
import pytest

from playground_core.formatting import show

SIGNS = {"×": "*", "−": "-", "√": "sqrt", "log₂": "log2", "∞": "inf", "undefined": "nan"}
NAMES = {
    name: getattr(np, name) for name in ("exp", "tanh", "sqrt", "log2", "inf", "nan", "float64")
}
DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def calculate(text):
    for sign, python in SIGNS.items():
        text = text.replace(sign, python)
    text = re.sub(r"(?<![\w.])\d[\d.]*(?:e-?\d+)?", r"float64(\g<0>)", text, flags=re.ASCII)
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: "**" + power[0].translate(DIGITS), text)
    text = re.sub(r"\|([^|]+)\|", r"abs(\1)", text)
    with np.errstate(all="ignore"):
        return float(eval(text, {**NAMES, "ln": np.log}))


def is_calculated(expression):
    """Whether a calculator gets the shown result or, for a 0, only the rounding of the terms."""
    found = calculate(expression.text())
    if expression.value == 0:
        return abs(found) <= 2e-3 * _size(expression)
    return show(found) == show(expression.value) or found == pytest.approx(
        expression.value, 2e-9, 0
    )


def _size(expression):
    """Its value if nothing in it cancelled."""
    if not expression.operands:
        return abs(expression.value)
    sizes = [_size(operand) for operand in expression.operands]
    if expression.compute is truediv:
        return sizes[0] / abs(expression.operands[1].value)
    with np.errstate(all="ignore"):
        return sum(sizes) if expression.compute is sub else abs(expression.compute(*sizes))
