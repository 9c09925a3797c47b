"""The building blocks of a step-by-step calculation, for a prediction or for training."""
