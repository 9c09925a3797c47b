"""The main plot: the points, and the regions, boundary or curve of the model."""
