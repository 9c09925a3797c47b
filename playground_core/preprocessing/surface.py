"""A grid that is scaled axis by axis is still a grid, so the model keeps its fast path."""

from playground_core.numerics.surface import decision_surface, fast_surface, plain_surface
from playground_core.preprocessing.pipeline import Pipeline
from playground_core.preprocessing.scalers import Scaler
from playground_core.validation.checks import Array, Floats


@fast_surface.register
def _pipeline_surface(model: Pipeline, xs: Floats, ys: Floats) -> Array:
    *scalers, last = (step for _, step in model.steps)
    if not all(isinstance(scaler, Scaler) for scaler in scalers):
        return plain_surface(model, xs, ys)
    for scaler in scalers:
        xs = (xs - scaler.offset_[0]) / scaler.divisor_[0]
        ys = (ys - scaler.offset_[1]) / scaler.divisor_[1]
    return decision_surface(last, xs, ys)
