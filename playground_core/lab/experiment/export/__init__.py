"""What the user takes away: Python scripts, data and predictions."""
