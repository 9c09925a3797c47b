"""The small example of each model, calculated. Each function gives its numbers in their order."""

import numpy as np
from pytest import approx  # noqa: PT013

import playground_core as core
from playground_core.cluster.kmeans import lloyd
from playground_core.cluster.mixture import Mixture
from playground_core.neural.network import ACTIVATIONS, OUTPUTS, forward
from playground_core.neural.perceptron import one_epoch
from playground_core.trees.recursive import entropy, gain, gain_ratio, gini, squared_error


def column(*values):
    return np.array(values, dtype=float)[:, None]


def density(x, mean, variance):
    return np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


TWO_ROWS = column(-1, 1), np.array([-2.0, 2.0])
TWO_GROUPS = column(1, 3, 5, 7), list("AABB")
# Whether we played on the sunny, the cloudy and the rainy days.
DAYS = np.array([[0, 0], [1, 1], [1, 0]])


def slope(model):
    return model.fit(*TWO_ROWS).coef_.item()


def logistic():
    w, b, x = 2, -6, 4
    model = core.LogisticRegression().fit(*TWO_GROUPS)
    model.coef_[:], model.intercept_[:] = w, b
    score, chance = model.decision_function([[x]]), model.predict_proba([[x]])[0, 1]
    return w, b, x, w, x, -b, score, 1, 1, chance


def linear():
    X, y = column(1, 2, 3), np.array([1, 3, 2])
    model = core.LinearRegression().fit(X, y)
    residuals = y - model.predict(X)
    line = model.coef_, model.intercept_
    return np.column_stack([X, y]), *line, model.predict(X), residuals, residuals @ residuals


def gradient_descent():
    (X, y), rate = TWO_ROWS, 0.1
    w = slope(core.GradientDescentRegressor(learning_rate=rate, max_iter=1))
    before, after = np.mean(y**2), np.mean((y - w * X[:, 0]) ** 2)
    return np.column_stack(TWO_ROWS), 0, 0, before, -w / rate, rate, 0, rate, -w / rate, w, after


def ridge():
    (X, y), alpha = TWO_ROWS, 2
    free, w = slope(core.LinearRegression()), slope(core.Ridge(alpha=alpha))
    costs = [(np.sum((y - one * X[:, 0]) ** 2), alpha * one**2) for one in (w, free)]
    return np.column_stack(TWO_ROWS), free, alpha, w, costs[0], *map(sum, costs)


def lasso():
    shrunk = [(alpha, slope(core.Lasso(alpha=alpha))) for alpha in (0.5, 3)]
    return np.column_stack(TWO_ROWS), slope(core.LinearRegression()), shrunk


def elastic_net():
    alpha, ratio = 1, 0.5
    slopes = slope(core.Lasso(alpha * ratio)), slope(core.ElasticNet(alpha, l1_ratio=ratio))
    return np.column_stack(TWO_ROWS), slope(core.LinearRegression()), alpha, ratio, slopes


def knn():
    X, k, x = column(1, 2, 4, 8), 3, 3.5
    model = core.KNeighborsClassifier(k).fit(X, list("AABB"))
    return X, k, x, X[model.kneighbors([[x]])[1]], model.predict_proba([[x]])[0, 0]


def knn_regress():
    X, y, k, x = column(1, 2, 4, 9), np.array([10, 20, 30, 80]), 2, 3
    model = core.KNeighborsRegressor(k).fit(X, y)
    near = np.sort(model.kneighbors([[x]])[1])
    return X, y, k, x, X[near], y[near], model.predict([[x]])


def gaussian_nb():
    model, x = core.GaussianNB().fit(*TWO_GROUPS), 3.5
    (variance,), (a, b) = np.unique(model.var_), density(x, model.theta_, model.var_)
    return TWO_GROUPS[0], model.theta_, variance, x, a, b, a, a, b, model.predict_proba([[x]])[0, 0]


def mixed_nb():
    degrees, x = [21, 23, 25, 27], 24
    X = np.array(list(zip(degrees, ["sun", "sun", "sun", "rain"], strict=True)), dtype=object)
    model = core.MixedNB(alpha=0, ddof=0).fit(X, ["play", "play", "stay", "stay"])
    (both,) = np.unique(density(x, model.gaussian_.theta_, model.gaussian_.var_))
    play, stay = np.exp(model.categorical_.feature_log_prob_[0]).max(axis=1)
    chance = model.predict_proba(np.array([[x, "sun"]], dtype=object))[0, 0]
    return degrees, x, both, play, stay, play, play, stay, chance


def multinomial_nb():
    counts, alpha = [[3, 0], [1, 2]], 1
    model = core.MultinomialNB(alpha=alpha).fit(counts, [0, 1])
    free = np.exp(model.feature_log_prob_[:, 0])
    return counts, alpha, free, free**2, model.predict_proba([[2, 0]])[0, 0]


def bernoulli_nb():
    spam, other = np.arange(8) < 6, np.arange(8) < 2
    model = core.BernoulliNB(alpha=0).fit(column(*spam, *other), np.repeat([0, 1], 8))
    p, counts = np.exp(model.feature_log_prob_), [(one.sum(), len(one)) for one in (spam, other)]
    return counts, p, 1, 1 - p, model.predict_proba([[0]])[0, 0]


def categorical_nb():
    is_sunny, alpha = np.array([[1, 1, 1], [1, 0, 0]]), 1
    model = core.CategoricalNB(alpha=alpha).fit(is_sunny.reshape(-1, 1), np.repeat([0, 1], 3))
    counts, (a, b) = [(d.sum(), len(d)) for d in is_sunny], np.exp(model.feature_log_prob_[0][:, 1])
    return counts, alpha, model.n_categories_, a, b, a, a, b, model.predict_proba([[1]])[0, 0]


def are_the_scores_of(model, x, scores):
    return np.exp(scores) / np.exp(scores).sum() == approx(model.predict_proba([[x]])[0])


def lda():
    model, x = core.LinearDiscriminantAnalysis(ddof=0).fit(*TWO_GROUPS), 3
    means, variance = model.means_[:, 0], model.covariance_.item()
    terms = x * means / variance, means**2 / variance / 2, -np.log(model.priors_)
    scores = terms[0] - terms[1] - terms[2]
    assert are_the_scores_of(model, x, scores)
    return means, variance, np.unique(model.priors_), x, np.column_stack([*terms, scores])


def qda():
    model, x = core.QuadraticDiscriminantAnalysis(ddof=0).fit(column(-1, 1, -3, 3), list("AABB")), 2
    (mean,), variances = np.unique(model.means_), np.ravel(model.covariance_)
    terms = np.log(model.priors_), np.log(variances) / 2, (x - mean) ** 2 / variances / 2
    scores = terms[0] - terms[1] - terms[2]
    assert are_the_scores_of(model, x, scores)
    return mean, np.unique(model.priors_), variances, x, np.column_stack([*terms, scores])


def svm():
    X, y = column(1, 3), [-1, 1]
    model = core.SVC(kernel="linear").fit(X, y)
    signed, b = model.dual_coef_[0], model.intercept_
    assert signed[0] == approx(-signed[1])
    return np.column_stack([X, y]), signed[1], b, signed * X[:, 0], -b, -b / model.coef_


def svm_regress():
    X, y, epsilon, C = column(0, 2), [0, 4], 1, 10
    model = core.SVR(kernel="linear", epsilon=epsilon, C=C).fit(X, y)
    return np.column_stack([X, y]), epsilon, C, model.coef_, model.intercept_, model.predict(X)


def tree():
    sides = np.array([[0, 0, 0, 0, 1], [0, 1, 1, 1, 1]])
    y, left, after = sides.ravel(), np.bincount(sides[0]), gini(sides[0])
    assert gini(sides[1]) == approx(after)
    shares = left / left.sum()
    return np.bincount(y), gini(y), left, 1, shares, after, gini(y), after, gain(gini, y, sides)


def tree_regress():
    y = np.array([1, 3, 7, 9])
    model = core.DecisionTreeRegressor(max_depth=1).fit(column(*y), y)
    before, (after,) = squared_error(y), set(map(squared_error, y.reshape(2, 2)))
    leaves, found = np.unique(model.predict(column(*y))), gain(squared_error, y, y.reshape(2, 2))
    return y, y.mean(), before, leaves, after, before, after, found


def id3():
    y, branches = DAYS.ravel(), list(map(entropy, DAYS))
    before, after = entropy(y), np.mean(branches)
    return y.sum(), len(y), before, branches, after, before, after, gain(entropy, y, DAYS)


def c45():
    found, ratio = gain(entropy, DAYS.ravel(), DAYS), gain_ratio(DAYS.ravel(), DAYS)
    return found, len(DAYS), len(DAYS), found / ratio, found, found / ratio, ratio


def forest():
    model = core.RandomForestClassifier(3, random_state=4).fit(*TWO_GROUPS)
    votes = [one.predict_proba([[4.5]])[0, 1] for one in model.estimators_]
    return len(votes), votes, model.predict_proba([[4.5]])[0, 1]


def forest_regress():
    model = core.RandomForestRegressor(3, random_state=1).fit(column(1, 2, 3), [10, 20, 50])
    predictions = [one.predict([[4]]) for one in model.estimators_]
    return len(predictions), predictions, model.predict([[4]])


def adaboost():
    y = list("ABBA")
    model = core.AdaBoostClassifier(n_estimators=1).fit(column(1, 2, 3, 4), y)
    error, alpha = model.committee_.errors, model.committee_.alphas
    weights = model.committee_.weights / model.committee_.weights.sum()
    return len(y), 1 / len(y), error, 1 - error, error, alpha, np.unique(weights)[::-1]


def boosting():
    X, rate = column(0, 1), 0.1
    model = core.GradientBoostingClassifier(n_estimators=1, learning_rate=rate).fit(X, list("AB"))
    start, score = model.stages_.start, model.decision_function(X)[1]
    p = 1 / (1 + np.exp(-start))
    leaf = (score - start) / rate
    assert leaf == approx((1 - p) / (p * (1 - p)))
    return start, p, 1 - p, 1, p * (1 - p), leaf, rate, score, model.predict_proba(X)[1, 1]


def boosting_regress():
    X, y, rate = column(0, 1), np.array([2, 10]), 0.5
    models = [core.GradientBoostingRegressor(n_estimators=n, learning_rate=rate) for n in (1, 2)]
    predictions = [model.fit(X, y).predict(X) for model in models]
    return y, models[0].stages_.start, y - y.mean(), rate, predictions


def perceptron():
    x, y, start, rate = np.array([2.0, 1.0]), 1, np.zeros(3), 1
    (mistake,) = one_epoch(x[None], np.array([y]), start, rate, 0)
    return start, x, y, mistake.score, rate, mistake.weights, mistake.weights @ [*x, 1]


def network():
    """The numbers that both networks' examples begin with, the hidden values, and the last sum."""
    x, W, b, output = 2, np.array([[1, -1]]), 1, (column(0.5, 2), -1)
    _, hidden, last = forward([(W, b), output], column(x), ACTIVATIONS["relu"])
    return (x, W, b, x * W + b, hidden, *output), hidden[0], last


def mlp():
    start, _, last = network()
    return *start, last, OUTPUTS["logistic"].predict(last)


def mlp_regress():
    (*start, weights, bias), hidden, last = network()
    return *start, weights, bias, np.column_stack([weights, hidden]), -bias, last


def kmeans():
    X, start = column(1, 3, 8, 10), column(1, 3)
    first, second, last = lloyd(X, start, 0)
    assert (second == last).all()
    return X, start, first, second, core.KMeans(2, init=start).fit(X).inertia_


def dbscan():
    X, radius, least = column(1, 2, 3, 8), 1, 3
    model = core.DBSCAN(eps=radius, min_samples=least).fit(X)
    return X, radius, least, model.components_, X[model.labels_ == 0], X[model.labels_ < 0]


def gmm():
    means, variance, share, x = column(0, 2), 1, 0.5, 0.5
    mixture = Mixture(np.full(2, share), means, column(variance, variance))
    a, b = np.exp(mixture.joint_log_density(column(x)))
    return means, variance, share, x, a, b, a + b, a, a + b, a / (a + b)


def hierarchical():
    X = column(0, 1, 4)
    first, last = np.transpose(
        [
            core.AgglomerativeClustering(linkage=linkage).fit(X).distances_
            for linkage in ("single", "complete", "average", "ward")
        ]
    )
    return X, np.unique(first.round(9)), last


def pca():
    X = np.array([[-3, -4], [0, 0], [3, 4]])
    model = core.PCA(1).fit(X)
    variance, share = model.explained_variance_, model.explained_variance_ratio_
    return X, model.components_, model.transform(X), variance, 100 * share
