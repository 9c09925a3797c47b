"""Transformers that prepare a table for a model, and the pipeline that chains them."""

from playground_core.preprocessing import explain as explain
from playground_core.preprocessing.one_hot import OneHotEncoder
from playground_core.preprocessing.pipeline import Pipeline, make_pipeline
from playground_core.preprocessing.polynomial import PolynomialFeatures
from playground_core.preprocessing.scalers import MinMaxScaler, RobustScaler, StandardScaler
from playground_core.preprocessing.splines import SplineTransformer
from playground_core.preprocessing.text import CountVectorizer, TfidfVectorizer

__all__ = [
    "CountVectorizer",
    "MinMaxScaler",
    "OneHotEncoder",
    "Pipeline",
    "PolynomialFeatures",
    "RobustScaler",
    "SplineTransformer",
    "StandardScaler",
    "TfidfVectorizer",
    "make_pipeline",
]
