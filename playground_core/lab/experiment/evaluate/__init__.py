"""Evaluates a fit: scores, cross-validation, tuning and feature importance."""
