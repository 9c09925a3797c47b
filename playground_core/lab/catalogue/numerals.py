"""Numbers as people type them. Every box for a number reads the same forms."""

import math
import re

_GROUPED = re.compile(r"\s*[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_POWER_OF_TEN = re.compile(r"(?:([\d.,]+) *[×xX*·] *)?10 *\^ *[({]?([-+]?\d+)[)}]?$")


def parse_decimal(text: str) -> float:
    """A number written as we print them (−1,250.5, 2e−6, ∞), or NaN, which fails every check."""
    text = text.replace("−", "-").replace("∞", "inf")
    try:
        return float(text.replace(",", "") if _GROUPED.fullmatch(text) else text)
    except ValueError:
        return math.nan


def as_decimal(text: str) -> str:
    """The same digits as Python spells them: 3.14×10^-5 is 3.14e-5, 0,5 is 0.5, 25% is 25e-2."""
    text = re.sub(r"^([-+]) +", r"\1", text.strip().replace("−", "-").replace("–", "-"))
    text = re.sub(r"(?<=\d)\s(?=\d{3}(?!\d))", "", text)
    text = re.sub("[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+$", lambda power: "^" + power[0], text.replace("**", "^"))
    text = text.translate(_SUPERSCRIPTS)
    if power := _POWER_OF_TEN.fullmatch(text, pos=int(text.startswith(("-", "+")))):
        return f"{text[: power.start()]}{_with_point(power[1] or '1')}e{power[2]}"
    if text.endswith("%"):
        return _with_point(text[:-1].strip()) + "e-2"
    return _with_point(text).replace("∞", "inf")


def _with_point(text: str) -> str:
    """The text without thousands separators, and with a point in place of a decimal comma."""
    return text.replace(",", "" if _GROUPED.fullmatch(text) else ".")


def parse_number(text: str) -> float:
    """A decimal, a power of ten, a percentage or a fraction of those. Anything else is NaN."""
    if "_" in text:
        return math.nan
    above, is_fraction, below = text.partition("/")
    number = parse_decimal(as_decimal(above))
    return number / (parse_decimal(as_decimal(below)) or math.nan) if is_fraction else number
