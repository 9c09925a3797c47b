"""The solvers that the estimators run. Tests hold them equal to those in `svm.textbook`."""
