"""Evaluates a printed sum the way a student would, from its text alone."""

import re

import numpy as np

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
