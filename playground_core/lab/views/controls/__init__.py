"""The controls at the left of the page."""
