"""What the lessons on thresholds, naive Bayes and spam claim."""

import numpy as np
from pytest import approx  # noqa: PT013

from playground_core.lab.experiment.evaluate.cross_validation import cross_validate
from playground_core.lab.experiment.evaluate.tuning import by_threshold, rank_estimates
from playground_core.preprocessing import PolynomialFeatures
from playground_core.preprocessing.words import split_words
from tests.lab.lessons.claims.checks import checks_for, is_enclosed, is_flat


def found(run):
    missed, caught = run.confusion[1]
    return f"{caught} of the {missed + caught} cases"


def recall(run):
    return run.confusion[1, 1] / run.confusion[1].sum()


def precision(run):
    return run.confusion[1, 1] / run.confusion[:, 1].sum()


def accuracy_hides_the_misses(step):
    even = step.tries("data.imbalance", 1, "down to {}")
    assert even.test < step.test
    assert recall(step) < 0.5 < recall(even)
    assert np.mean(step.dataset.y[step.dataset.test] == "A") == step.baseline
    step.says(f"1 row in {1 / np.mean(step.dataset.y == 'B'):g}", found(step))
    step.says(f"is {step.test:.1%}", f"{step.baseline:.1%}, the baseline")


def a_lower_threshold_finds_more(step):
    usual = step.tries("threshold", 0.5)
    assert (usual.fit.responses == step.fit.responses).all()
    assert np.mean(step.picture == "B") > np.mean(usual.picture == "B")
    assert recall(step) > recall(usual)
    step.says(f"to {step['threshold']}", found(step), f"{step.confusion[0, 1]} false alarms")


def the_cheapest_is_not_the_most_accurate(step):
    miss = 10
    folds = cross_validate(step.recipe, step.dataset)
    options = step.recipe.controls["threshold"].stops()
    costs = step.but({"cost.miss": miss}).scoring.by("cost")
    found = by_threshold(costs, step.fit, folds, options)
    best = options[rank_estimates(costs.metric, found, middle=True).best]
    cheapest = step.tries("threshold", best, "At {}")
    before, after = (run.confusion[0, 1] + miss * run.confusion[1, 0] for run in (step, cheapest))
    assert after < 0.7 * before
    assert cheapest.test < step.baseline < step.test
    step.says(f"{miss} times as bad", f"Miss costs to {miss}", f"falls to {cheapest.test:.1%}")


def weights_trade_precision_for_recall(step):
    plain = step.tries("model.class_weight", None, "to {}")
    assert recall(step) > recall(plain)
    assert precision(step) < min(0.5, precision(plain))
    common, rare = np.unique(step.fit.y_train, return_counts=True)[1]
    step.says(f"{common / rare:g} times", f"back at {step['threshold']}", found(step))
    step.says(f"{step.confusion[0, 1]} healthy rows")


def has_boundary_of_degree(run, degree):
    places = run.grid.reshape(-1, 2)
    first, second = run.model.predict_joint_log_proba(places).T
    terms = PolynomialFeatures(degree, include_bias=False).fit_transform(places)
    return is_flat(terms, second - first)


def distances_between_gaussians(run):
    """For each feature, how far apart the two means are, in standard deviations."""
    return np.abs(np.diff(run.model.theta_, axis=0)[0]) / np.sqrt(run.model.var_.mean(axis=0))


def a_shared_variance_is_linear(step):
    assert step.model.var_[0] == approx(step.model.var_[1])
    assert has_boundary_of_degree(step, 1)
    uneven = step.tries("data.imbalance", 10, "Imbalance to {}")
    assert uneven.model.class_prior_[0] > 0.9
    assert np.mean(uneven.picture == "B") < np.mean(step.picture == "B") - 0.05


def own_variances_are_quadratic(step):
    assert (step.model.var_[0] > 4 * step.model.var_[1]).all()
    assert has_boundary_of_degree(step, 2)
    assert is_enclosed(step.picture, "B")
    assert has_boundary_of_degree(step.tries("model.shared_variance", True, "to {}"), 1)
    wide, tight = step.model.theta_
    assert step.predict([tight, tight + 1.5 * (tight - wide)]).tolist() == ["B", "A"]


def width_alone_can_decide(step):
    assert (distances_between_gaussians(step) < 0.25).all()
    assert (step.model.var_[0] > 2.5 * step.model.var_[1]).all()
    assert step.tries("model.shared_variance", True, "to {}").test == approx(0.5, abs=0.1)
    step.says(f"accuracy of {step.test:.1%}")


def naive_bayes_misses_pairs(step):
    assert (distances_between_gaussians(step) < 0.25).all()
    assert step.model.var_[0] == approx(step.model.var_[1], rel=0.25)
    assert step.test < 0.6
    rescued = step.tries("prep.degree", 2, "degree to {}")
    assert rescued.test > 0.95
    step.says(
        f"product {rescued.fit.names.features[distances_between_gaussians(rescued).argmax()]}"
    )
    positive = step.dataset.X.prod(axis=1) > 0
    assert np.mean(positive == (step.dataset.y == "A")) > 0.99


def pushes(run):
    """What one use of each word adds to the log-odds of spam."""
    other, spam = run.model.feature_log_prob_
    return dict(zip(run.fit.names.features, spam - other, strict=True))


def uses(run, word):
    return run.model.feature_count_[:, list(run.fit.names.features).index(word)]


def common_words_are_not_enough(step):
    push = pushes(step)
    step.says(f"“{max(push, key=push.get)}” points most strongly")
    few = step.tries("prep.max_features", 5, "the {} commonest")
    assert few.test < step.test
    assert few.train < step.train - 0.1
    for word in "the", "to", "for":
        assert uses(few, word).min() >= 5
        step.says(f"“{word}”")


def words_push_both_ways(step):
    push = pushes(step)
    assert [push[word] > 0 for word in split_words(step["probe"][0])] == [True] * 4
    step.says(f"gets {step.explanation.probabilities[1]:.1%}")
    message = "Are you free for lunch"
    assert step.but({"probe": message}).explanation.prediction == "not spam"
    against = [push[word] for word in ("are", "you", "lunch")]
    assert max(against) < 0 < push["free"] < -sum(against)
    step.says(f"“{message}”", "“are”, “you” and “lunch”")


def one_zero_vetoes_a_class(step):
    unseen = [word for word in split_words(step["probe"][0]) if not uses(step, word).all()]
    assert unseen == ["lunch"]
    assert uses(step, "lunch")[1] == 0
    smoothed = step.tries("model.alpha", 1, "α to {}")
    assert smoothed.explanation.prediction == "spam"
    before, after = (r.model.predict_joint_log_proba(r.fit.X_train) for r in (step, smoothed))
    assert np.isinf(before).any(axis=1).mean() > 0.9
    assert np.isfinite(after).all()
    step.says(f"exactly {100 * step.explanation.probabilities[1]:g}%")
    step.says(f"gets {smoothed.explanation.probabilities[1]:.1%}")


def heavy_smoothing_leaves_the_prior(step):
    light = step.tries("model.alpha", 1, "α to {}")
    assert np.abs(list(pushes(step).values())).max() < 0.3
    assert step.confusion[:, 1].sum() == 0
    assert step.test == step.baseline
    log_odds = [
        np.diff(run.model.predict_joint_log_proba(run.fit.X_train)) for run in (step, light)
    ]
    assert log_odds[0].std() < log_odds[1].std() / 10
    step.says(
        f"Adding {step['model.alpha']:g}",
        f"{np.mean(step.fit.y_train == 'not spam'):.0%} of the training",
        f"is {step.test:.1%}",
        f"{light.test:.1%} with α = {light['model.alpha']:g}",
    )


CHECKS = {
    **checks_for(
        "threshold",
        accuracy_hides_the_misses,
        a_lower_threshold_finds_more,
        the_cheapest_is_not_the_most_accurate,
        weights_trade_precision_for_recall,
    ),
    **checks_for(
        "naive-bayes",
        a_shared_variance_is_linear,
        own_variances_are_quadratic,
        width_alone_can_decide,
        naive_bayes_misses_pairs,
    ),
    **checks_for(
        "spam",
        common_words_are_not_enough,
        words_push_both_ways,
        one_zero_vetoes_a_class,
        heavy_smoothing_leaves_the_prior,
    ),
}
