"""What `benchmarks.core` times: each model, its scikit-learn equivalent, and the data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn import (
    cluster,
    decomposition,
    discriminant_analysis,
    ensemble,
    gaussian_process,
    linear_model,
    mixture,
    naive_bayes,
    neighbors,
    neural_network,
    pipeline,
    preprocessing,
    svm,
    tree,
)
from sklearn.datasets import make_classification
from sklearn.feature_extraction import text

import playground_core
from playground_core.datasets import make_moons, make_saddle
from playground_core.preprocessing import CountVectorizer, make_pipeline
from playground_core.validation.checks import Array, Floats

GRID = 200
NOISE = 0.25


@dataclass(frozen=True)
class Case:
    """Our class has the same name as `sklearn_equivalent`, and both get the same `params`."""

    label: str
    sklearn_equivalent: type
    params: dict[str, Any] = field(default_factory=dict)
    # The minimum speed-up at 300 and at 3,000 rows.
    targets: tuple[float, float] | None = None
    # At 30,000 rows one run of scikit-learn takes over ten seconds.
    slow_sklearn: bool = False
    # Our class, where scikit-learn has only a special case of it.
    own_name: str = ""
    # It needs a rows × rows table, which at 30,000 rows may not fit in memory.
    too_large: bool = False
    # Its regions are those of the nearest row, which scikit-learn leaves to a 1-NN classifier.
    by_nearest_row: bool = False
    # It has no surface: a redraw shows the rows transformed.
    is_transformer: bool = False

    def ours(self) -> Any:
        return getattr(playground_core, self.own_name or self.sklearn_equivalent.__name__)(
            **self.params
        )

    def theirs(self) -> Any:
        return self.sklearn_equivalent(**self.params)


class Splines(pipeline.Pipeline):
    def __init__(self) -> None:
        super().__init__(
            [("basis", preprocessing.SplineTransformer()), ("fit", linear_model.Ridge())]
        )


class Process(gaussian_process.GaussianProcessRegressor):
    """With a fixed kernel, as ours is. It predicts in blocks, as a grid would need gigabytes."""

    def __init__(self, alpha: float) -> None:
        super().__init__(alpha=alpha, optimizer=None)

    def predict(self, X: Floats) -> Floats:
        return np.hstack(list(map(super().predict, np.array_split(X, 40))))


SEED = {"random_state": 0}
LINEAR = {"kernel": "linear", "C": 100}
DEPTH_5 = {"max_depth": 5, **SEED}
TEN_STARTS = {"n_clusters": 5, "n_init": 10, **SEED}
PROCESS: dict[str, Any] = {"own_name": "GaussianProcessRegressor", "too_large": True}
NETWORK = {"hidden_layer_sizes": (8, 8), "n_iter_no_change": 200, **SEED}

MAIN = (
    Case("Logistic regression", linear_model.LogisticRegression, {}, (3, 3)),
    Case("Gaussian naive Bayes", naive_bayes.GaussianNB, {}, (6, 6)),
    Case("kNN", neighbors.KNeighborsClassifier, {}, (4, 2.5)),
    Case("SVM, RBF", svm.SVC, {}, (10, 10), slow_sklearn=True),
    Case("SVM, linear, C = 100", svm.SVC, LINEAR, (15, 30), slow_sklearn=True),
    Case("Tree, depth 5", tree.DecisionTreeClassifier, DEPTH_5, (1, 1)),
    Case("Forest, 100 trees", ensemble.RandomForestClassifier, SEED, (10, 2)),
    Case("k-means, k = 5, 10 starts", cluster.KMeans, TEN_STARTS, (4, 2)),
)
OTHERS = (
    Case("Boosting, 100 stages", ensemble.GradientBoostingClassifier, SEED),
    Case("AdaBoost, 50 stumps", ensemble.AdaBoostClassifier, SEED),
    Case("Tree, any depth", tree.DecisionTreeClassifier, SEED),
    Case("kNN, k = 50", neighbors.KNeighborsClassifier, {"n_neighbors": 50}),
    Case("SVM, cubic", svm.SVC, {"kernel": "poly"}, slow_sklearn=True),
    Case("Bernoulli naive Bayes", naive_bayes.BernoulliNB),
    Case("Mixed naive Bayes", naive_bayes.GaussianNB, own_name="MixedNB"),
    Case("LDA", discriminant_analysis.LinearDiscriminantAnalysis),
    Case("QDA", discriminant_analysis.QuadraticDiscriminantAnalysis),
    Case("Perceptron", linear_model.Perceptron),
    Case("Network, 2 × 8, 200 epochs", neural_network.MLPClassifier, NETWORK, slow_sklearn=True),
    Case("Gaussian mixture, k = 3", mixture.GaussianMixture, {"n_components": 3, **SEED}),
    Case("DBSCAN, eps = 0.15", cluster.DBSCAN, {"eps": 0.15}),
    *(
        Case(
            f"Hierarchical, {name}",
            cluster.AgglomerativeClustering,
            {"linkage": name.lower()},
            too_large=True,
            by_nearest_row=True,
        )
        for name in ("Ward", "average", "complete", "single")
    ),
    Case("PCA, 2 of 11", decomposition.PCA, {"n_components": 2}, is_transformer=True),
)
REGRESSORS = (
    Case("Linear regression", linear_model.LinearRegression),
    Case("Ridge", linear_model.Ridge),
    Case("Lasso, α = 0.01", linear_model.Lasso, {"alpha": 0.01}),
    Case("Elastic net, α = 0.01", linear_model.ElasticNet, {"alpha": 0.01}),
    Case("Regression splines", Splines, own_name="SplineRegressor"),
    Case("Gaussian process", Process, {"alpha": 0.1}, **PROCESS),
    Case("kNN regression", neighbors.KNeighborsRegressor),
    Case("SVR, RBF", svm.SVR, slow_sklearn=True),
    Case("Regression tree, depth 5", tree.DecisionTreeRegressor, DEPTH_5),
    Case("Regression tree, any depth", tree.DecisionTreeRegressor, SEED),
    Case("Regression forest, 100 trees", ensemble.RandomForestRegressor, SEED),
    Case("Boosted regression, 100 stages", ensemble.GradientBoostingRegressor, SEED),
    Case("Regression network, 2 × 8", neural_network.MLPRegressor, NETWORK, slow_sklearn=True),
)


@dataclass(frozen=True)
class Job:
    """`runs(rows)` gives our run and scikit-learn's. Each fits, and predicts rows / 4 new rows."""

    label: str
    runs: Callable[[int], list[Callable[[], Array]]]
    limits_memory: bool = False


def _fit_and_predict(models: list[Any], X: Any, y: Array, n_rows: int) -> list[Callable[[], Array]]:
    rows, labels, queries = X[:n_rows], y[:n_rows], X[n_rows:]
    return [partial(lambda m: m.fit(rows, labels).predict(queries), model) for model in models]


def _neighbors(n_features: int, n_rows: int) -> list[Callable[[], Array]]:
    X = np.random.default_rng(0).normal(size=(n_rows * 5 // 4, n_features))
    models = [playground_core.KNeighborsClassifier(), neighbors.KNeighborsClassifier()]
    return _fit_and_predict(models, X, (X[:, 0] * X[:, 1] > 0).astype(int), n_rows)


def _words(name: str, n_rows: int) -> list[Callable[[], Array]]:
    """Messages of 12 words from 8,000, with frequencies that follow Zipf's law."""
    rng, chances = np.random.default_rng(0), 1 / np.arange(1, 8001)
    words = rng.choice(len(chances), (n_rows * 5 // 4, 12), p=chances / chances.sum())
    messages = [" ".join(f"w{word}" for word in message) for message in words.tolist()]
    models = [
        make_pipeline(CountVectorizer(), getattr(playground_core, name)()),
        pipeline.make_pipeline(text.CountVectorizer(), getattr(naive_bayes, name)()),
    ]
    return _fit_and_predict(models, messages, words[:, 0] % 2, n_rows)


def _correlated(n_rows: int) -> Floats:
    rng = np.random.default_rng(0)
    return rng.normal(size=(n_rows, 11)) @ rng.normal(size=(11, 11))


def _components(n_rows: int) -> list[Callable[[], Array]]:
    """Eleven correlated columns, reduced to two for a model that costs little."""
    X = _correlated(n_rows * 5 // 4)
    models = [
        make_pipeline(playground_core.PCA(2), playground_core.GaussianNB()),
        pipeline.make_pipeline(decomposition.PCA(2), naive_bayes.GaussianNB()),
    ]
    return _fit_and_predict(models, X, (X[:, 0] > 0).astype(int), n_rows)


JOBS = (
    Job("PCA, 11 features", _components),
    *(Job(f"kNN, {count} features", partial(_neighbors, count)) for count in range(3, 9)),
    *(
        Job(f"Word counts, {name}", partial(_words, name), limits_memory=True)
        for name in ("MultinomialNB", "BernoulliNB")
    ),
)


@dataclass(frozen=True)
class Shape:
    """A model on a table with many features or classes, and our most time over scikit-learn's."""

    case: Case
    n_rows: int
    n_features: int
    n_classes: int
    target: float

    @property
    def label(self) -> str:
        classes = f", {self.n_classes} classes" if self.n_classes else ""
        return f"{self.case.label}, {self.n_rows:,} × {self.n_features}{classes}"

    def table(self) -> tuple[Floats, Array, Floats]:
        """The rows, their target, and a quarter as many new rows. With no classes, a regression."""
        X, y = make_classification(
            self.n_rows * 5 // 4,
            self.n_features,
            n_informative=self.n_features // 2 + 1,
            n_redundant=0,
            n_classes=self.n_classes or 2,
            n_clusters_per_class=1,
            random_state=1,
        )
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        target = y if self.n_classes else y + X[:, ::3].sum(axis=1)
        return X[: self.n_rows], target[: self.n_rows], X[self.n_rows :]


def _shapes(label: str, target: float, *sizes: tuple[int, int, int]) -> list[Shape]:
    case = next(case for case in MAIN + OTHERS + REGRESSORS if case.label.startswith(label))
    return [Shape(case, *size, target) for size in sizes]


SHAPES = (
    *_shapes("SVM, RBF", 1.5, (800, 15, 10), (2500, 40, 10), (1500, 12, 20), (4000, 25, 20)),
    *_shapes("Logistic", 1.5, (2000, 30, 10), (8000, 45, 20), (1500, 100, 10), (4000, 100, 20)),
    *_shapes("Lasso", 1.2, (500, 30, 0), (10_000, 30, 0)),
    *_shapes("Hierarchical, Ward", 1.2, (500, 30, 5), (2500, 30, 5)),
    *_shapes("Hierarchical, average", 1.2, (500, 30, 5), (2500, 30, 5)),
    *_shapes("k-means", 1.2, (1000, 30, 5), (10_000, 30, 12)),
    *_shapes("kNN", 1.2, (2000, 30, 3), (15_000, 30, 3)),
)


def sample(case: Case, n_rows: int, n_classes: int) -> tuple[Floats, Array]:
    """Moons, or for a regressor a tilted saddle. A third class is one more moon to the right."""
    if case.is_transformer:
        return _correlated(n_rows), np.zeros(n_rows)
    if case in REGRESSORS:
        X, y = make_saddle(n_rows, noise=NOISE, random_state=0)
        return X, y + X[:, 0]
    X, labels = make_moons(n_rows * 2 // n_classes, noise=NOISE, random_state=0)
    if n_classes == 2:
        return X, labels
    more, moon = make_moons(len(X), noise=NOISE, random_state=1)
    third = more[moon == 0] + (2, 0)
    order = np.random.default_rng(0).permutation(n_rows)
    return np.vstack([X, third])[order], np.append(labels, np.full(len(third), 2))[order]


def grid_lines(X: Floats) -> tuple[Floats, Floats]:
    xs, ys = np.linspace(X.min(axis=0) - 0.5, X.max(axis=0) + 0.5, GRID).T[:2]
    return xs.copy(), ys.copy()
