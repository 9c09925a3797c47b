"""`plot`: the app's picture of a model that was fitted in Python."""

from typing import Any


def plot(model: Any, X: Any, y: Any = None) -> Any:
    """The rows on the model's regions or curve, as a Plotly figure.

    `model` is an estimator or a pipeline, ours or scikit-learn's. If it is not fitted, a copy is.
    """
    from playground_core.lab.notebook.pictures import of_model

    return of_model(model, X, y)
