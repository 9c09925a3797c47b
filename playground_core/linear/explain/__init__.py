"""The linear models as data: a prediction's working, the training, and the loss to draw."""
