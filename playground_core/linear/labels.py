"""Class weights and class codes, for logistic regression and the SVM."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from playground_core import checks
from playground_core.checks import Array, Floats, Ints
from playground_core.refusal import Refusal


def class_weights(class_weight: Any, classes: Array, codes: Ints) -> Floats:
    """One weight a class. "balanced" is rows / (classes × rows of that class)."""
    if not isinstance(class_weight, Mapping):
        checks.check_choice("class_weight, unless a dict,", class_weight, (None, "balanced"))
        if class_weight is None:
            return np.ones(len(classes))
        return len(codes) / (len(classes) * np.bincount(codes))
    labels = classes.tolist()
    unknown = [label for label in class_weight if label not in labels]
    # A fold may lack a rare class, so a spare key is an error only beside a class with no key.
    if unknown and not all(label in class_weight for label in labels):
        raise Refusal(f"class_weight names {unknown}, but the classes are {labels}.")
    weights = [class_weight.get(label, 1.0) for label in labels]
    for label, weight in zip(labels, weights, strict=True):
        checks.check_number(f"The class_weight of {label!r}", weight, 0, above=True)
    return np.array(weights, dtype=float)


def known_codes(classes: Array, X: Floats, y: Any) -> Ints:
    """Each training row's position in the `classes` of a model that is already fitted."""
    found, codes = checks.check_classes(y)
    checks.check_same_length(X=X, y=codes)
    if found.tolist() != classes.tolist():
        raise ValueError("y has other classes than the fit saw. Pass the training rows.")
    return codes
