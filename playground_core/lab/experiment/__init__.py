"""From an experiment to its scores: table, dataset, fit, scene. One direction, no way back."""
