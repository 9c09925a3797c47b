"""Support vector machines as data: a prediction's working, and the training."""
