"""Checks of the input that every estimator shares, and the messages that they give."""
