"""Explains a fit in the user's own units: its equation, its leaves and its predictions."""
