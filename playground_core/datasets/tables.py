"""Small tables with named columns: two from the literature, and one generated."""

from importlib.resources import files
from typing import Any

import numpy as np

from playground_core.validation.checks import Array, Bools, Floats, make_rng

Columns = dict[str, Any]


def weather(numeric: bool = False) -> Columns:
    """Quinlan, "Induction of decision trees", Machine Learning 1 (1986).

    The numeric form is from Quinlan, "C4.5: Programs for Machine Learning" (1993), with the
    rows and readings as Weka has them.
    """
    days = [
        ("sunny", "hot", 85, "high", 85, "false", "no"),
        ("sunny", "hot", 80, "high", 90, "true", "no"),
        ("overcast", "hot", 83, "high", 86, "false", "yes"),
        ("rainy", "mild", 70, "high", 96, "false", "yes"),
        ("rainy", "cool", 68, "normal", 80, "false", "yes"),
        ("rainy", "cool", 65, "normal", 70, "true", "no"),
        ("overcast", "cool", 64, "normal", 65, "true", "yes"),
        ("sunny", "mild", 72, "high", 95, "false", "no"),
        ("sunny", "cool", 69, "normal", 70, "false", "yes"),
        ("rainy", "mild", 75, "normal", 80, "false", "yes"),
        ("sunny", "mild", 75, "normal", 70, "true", "yes"),
        ("overcast", "mild", 72, "high", 90, "true", "yes"),
        ("overcast", "hot", 81, "normal", 75, "false", "yes"),
        ("rainy", "mild", 71, "high", 91, "true", "no"),
    ]
    outlook, warmth, degrees, dampness, percent, windy, play = zip(*days, strict=True)
    return {
        "day": [f"D{day:02}" for day in range(1, len(days) + 1)],
        "outlook": outlook,
        "temperature": degrees if numeric else warmth,
        "humidity": percent if numeric else dampness,
        "windy": windy,
        "play": play,
    }


def anscombe(quartet: int = 1) -> Columns:
    """One of the four sets in Anscombe, "Graphs in statistical analysis" (1973)."""
    x = [8] * 7 + [19] + [8] * 3 if quartet == 4 else [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
    y = [
        [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68],
        [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74],
        [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73],
        [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.50, 5.56, 7.91, 6.89],
    ]
    return {"x": x, "y": y[quartet - 1]}


def loan_rule(income: Floats, debt: Floats, history: Array, home: Array) -> Bools:
    return np.select(
        [history == "good", history == "fair"],
        [debt <= 45, (income > 55) & (debt <= 35)],
        (income > 85) & (home == "owns"),
    )


def loans(n_samples: int = 300, label_noise: float = 0.05, random_state: Any = None) -> Columns:
    """Invented loan applications, decided by a rule that a small tree can recover."""
    rng = make_rng(random_state)
    income = np.round(rng.uniform(15, 120, n_samples))
    debt = np.round(rng.uniform(0, 60, n_samples))
    history = rng.choice(["good", "fair", "poor"], n_samples, p=[0.45, 0.35, 0.2])
    home = rng.choice(["owns", "rents"], n_samples)
    approved = loan_rule(income, debt, history, home)
    approved ^= rng.permutation(n_samples) < round(label_noise * n_samples)
    return {
        "applicant": [f"A{number:04}" for number in range(1, n_samples + 1)],
        "income (thousands)": income,
        "debt (% of income)": debt,
        "credit history": history,
        "home": home,
        "purpose": rng.choice(["car", "house", "study"], n_samples),
        "approved": np.where(approved, "yes", "no"),
    }


def messages() -> Columns:
    """Short messages, synthetic and model-labelled: a language model wrote them for this app."""
    lines = files(__package__).joinpath("messages.tsv").read_text("utf-8").splitlines()
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    return {"message": texts, "label": labels}
