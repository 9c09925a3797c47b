"""The calculations and traces of the perceptron and the neural network."""
