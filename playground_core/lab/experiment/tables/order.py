"""Orders the categories on an axis: low before high, and 5-9 before 10-14."""

import math
import re
from collections.abc import Collection

MAX_ORDERED = 200
_SCALES = [
    scale.split(", ")
    for scale in (
        "none, vlow, very low, lowest, low, lower, lower middle, below average, med, medium, mid, "
        "middle, moderate, normal, average, above average, upper middle, upper, higher, high, "
        "highest, vhigh, very high, extreme, critical",
        "tiny, very small, extra small, little, small, short, med, medium, average, tall, long, "
        "big, large, very large, extra large, huge",
        "xxs, xs, s, m, l, xl, xxl, xxxl",
        "l, m, h",
        "terrible, very bad, very poor, bad, poor, unacc, below average, fair, ok, okay, acc, "
        "average, neutral, above average, good, vgood, very good, great, excellent, outstanding",
        "fair, good, very good, premium, ideal",
        "freezing, very cold, cold, cool, mild, normal, warm, hot, very hot",
        "none, minimal, slight, weak, light, mild, medium, moderate, strong, heavy, severe",
        "never, rarely, seldom, occasionally, sometimes, often, frequently, usually, always",
        "never, yearly, quarterly, monthly, weekly, daily",
        "strongly disagree, disagree, somewhat disagree, neutral, neither agree nor disagree, "
        "undecided, somewhat agree, agree, strongly agree",
        "very dissatisfied, very unsatisfied, dissatisfied, unsatisfied, somewhat dissatisfied, "
        "neutral, somewhat satisfied, satisfied, very satisfied",
        "very unlikely, unlikely, neutral, likely, very likely",
        "very negative, negative, neutral, positive, very positive",
        "very easy, easy, medium, moderate, hard, difficult, very hard, very difficult",
        "slow, medium, fast",
        "cheap, moderate, expensive",
        "underweight, normal, healthy, overweight, obese",
        "infant, child, teen, teenager, youth, young, adult, middle aged, old, senior, elderly",
        "none, primary, secondary, high school, college, associate, bachelor, bachelors, "
        "tertiary, master, masters, phd, doctorate",
        "freshman, sophomore, junior, senior",
        "novice, beginner, intermediate, advanced, expert",
        "bronze, silver, gold, platinum",
        "zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve",
        "first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth",
        "i, ii, iii, iv, v, vi, vii, viii, ix, x",
        "morning, noon, afternoon, evening, night",
        "breakfast, lunch, dinner",
        "spring, summer, autumn, fall, winter",
        "mon, monday, tue, tues, tuesday, wed, wednesday, thu, thur, thurs, thursday, fri, friday, "
        "sat, saturday, sun, sunday",
        "jan, january, feb, february, mar, march, apr, april, may, jun, june, jul, july, aug, "
        "august, sep, sept, september, oct, october, nov, november, dec, december",
    )
]
# These come last on any scale.
_NON_ANSWERS = {
    "na",
    "n/a",
    "unknown",
    "other",
    "missing",
    "dont know",
    "prefer not to say",
    "more",
}
_QUANTITY = re.compile(
    r"(?:(?P<below><|≤|under|below|less than|fewer than|up to|\(-inf,)"
    r"|(?P<above>>|≥|over|above|more than)"
    r"|(?P<stem>[^\W\d]*))[\s=(\[$€£]*(?P<number>-?\d+(?:,\d{3}\b)*(?:\.\d+)?)(?P<k>k\b)?"
    r"(?:.*?(?P<span>min|hour|day|week|month|year))?"
)
_DAYS = {"min": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30.4, "year": 365}


def scale_order(names: Collection[str]) -> tuple[str, ...] | None:
    """The names sorted along a known scale, or by the numbers in them. None if neither applies."""
    if len(names) > MAX_ORDERED:
        return None
    words = {name: " ".join(re.split(r"[\s_-]+", name.lower().replace("'", ""))) for name in names}
    steps = [name for name in names if words[name] not in _NON_ANSWERS]
    non_answers = [name for name in names if words[name] in _NON_ANSWERS]
    for scale in _SCALES:
        if len(steps) > 1 and all(words[name] in scale for name in steps):
            return (*sorted(steps, key=lambda name: scale.index(words[name])), *non_answers)
    quantities = {name: quantity for name in steps if (quantity := _quantity(name))}
    if len(steps) > 1 and len(quantities) == len(steps):
        return (*sorted(steps, key=quantities.__getitem__), *non_answers)
    return None


def _quantity(name: str) -> tuple[str, float, int] | None:
    """A sort key: any word in front ("week 2"), the first number, and −1 below it or +1 above."""
    text = name.lower().replace("−", "-")
    if text in ("none", "never"):
        return "", -math.inf, 0
    if not (found := _QUANTITY.match(text)):
        return None
    number = float(found["number"].replace(",", ""))
    number *= (1000 if found["k"] else 1) * _DAYS.get(found["span"], 1)
    # The dash of "A-2" is not a minus sign.
    stem = found["stem"] or ""
    return stem, abs(number) if stem else number, bool(found["above"]) - bool(found["below"])
