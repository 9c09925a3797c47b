"""The changes that the app's benchmarks make, at 300 rows."""

# Each is a link, a slider, and values that it takes in turn. With a data seed that nobody else
# has used, every one is new to the server.
CASES = {
    "Logistic regression": ("classify?model=logistic", "model.C", "0.15 0.2 0.3 0.5 0.7 1.5 2 3"),
    # It has no slider of its own, so the data moves instead.
    "Gaussian naive Bayes": (
        "classify?model=gaussian-nb",
        "data.noise",
        "0.29 0.28 0.27 0.26 0.25 0.24 0.23 0.22",
    ),
    "kNN": ("classify?model=knn", "model.n_neighbors", "3 4 6 7 8 9 10 11"),
    "SVM, RBF": ("classify?model=svm", "model.C", "0.15 0.2 0.3 0.5 0.7 1.5 2 3"),
    "SVM, linear": (
        "classify?model=svm&model.kernel=linear",
        "model.C",
        "0.15 0.2 0.3 0.5 0.7 1.5 2 3",
    ),
    # Wrong labels keep the tree growing, so that each depth changes the picture.
    "Tree": ("classify?model=tree&data.label_noise=0.1", "model.max_depth", "2 4 5 6 7 8 9 10"),
    "Forest, 100 trees": (
        "classify?model=forest&model.n_estimators=100",
        "model.max_depth",
        "5 6 7 8 9 10 11 12",
    ),
    "k-means, 10 starts": ("cluster?data=moons", "model.n_clusters", "2 4 5 6 7 8 9 10"),
}
