"""The panels under the Why tab."""
