"""The calculations and traces of the linear models, and their loss contours."""
