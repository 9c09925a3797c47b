"""The working and the training steps of the perceptron and the network."""
