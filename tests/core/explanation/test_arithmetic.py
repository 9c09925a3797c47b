import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground_core.explanation.arithmetic import absolute, exp, ln, number, sqrt, total
from playground_core.formatting import show, show_result
from tests.calculator import calculate


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (2 / 3, "0.6667"),
        (-0.0, "0"),
        (-152.2989, "−152.3"),
        (1700000004.2, "1700000004"),
        (1.23456e-12, "1.235e−12"),
        (math.nan, "undefined"),
    ],
)
def test_numbers_are_shown_to_four_digits(value, text):
    assert show(value) == text


def test_a_result_keeps_its_rounded_zeros_and_its_half_way_five():
    values = 6.94022, -0.97296, 6.94, 0.25 + 1e-10, 3.0625, 1 / 64, 1234.5678, math.inf
    assert " ".join(map(show_result, values)) == "6.940 −0.9730 6.94 0.25 3.0625 0.015625 1235 ∞"


def test_brackets_appear_only_where_needed():
    assert (number(0.5) * 3 + -1).text() == "0.5 × 3 + (−1)"
    assert (number(1) - (number(2) - 3)).text() == "1 − (2 − 3)"
    assert exp(-(number(-3) ** 2) / 2).text() == "exp(−(−3)² / 2)"


def test_more_digits_are_shown_when_a_difference_cancels():
    assert (number(1.0000123456) - 1).text() == "1.00001235 − 1"


@given(st.lists(st.floats(-1e6, 1e6), min_size=3, max_size=3))
def test_a_calculator_gets_the_shown_digits(values):
    a, b, c = map(number, values)
    sum_ = total([a * b, -c, sqrt(absolute(a - b)), ln(c**2 + 1)]) / (b**2 + 1)
    assert show(calculate(sum_.text())) == show(sum_.value)
