"""The calculations behind a naive Bayes prediction, and behind its training."""
