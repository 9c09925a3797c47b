"""The names of a transformer's input columns."""

from typing import Any

from playground_core.base import Estimator


def input_names(transformer: Estimator, input_features: Any) -> list[str]:
    """The names given, else those seen in `fit`, else x0, x1, …"""
    transformer.require_fitted()
    count = transformer.n_features_in_
    if input_features is None:
        input_features = getattr(transformer, "feature_names_in_", [f"x{i}" for i in range(count)])
    if len(input_features) != count:
        raise ValueError(
            f"input_features should have length equal to {count}, not {len(input_features)}."
        )
    return [str(name) for name in input_features]
