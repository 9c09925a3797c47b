"""What the four lessons that open the course claim."""

import numpy as np
from pytest import approx  # noqa: PT013

from playground_core import metrics
from playground_core.lab.experiment.evaluate.animation import training_animation
from playground_core.lab.experiment.evaluate.cross_validation import cross_validate
from tests.lab.app import App
from tests.lab.lessons.claims.checks import checks_for, is_flat, never_falls, raggedness, rises
from tests.lab.lessons.claims.cluster import overlap, rand

K, DEPTH, CLUSTERS = "model.n_neighbors", "model.max_depth", "model.n_clusters"


def validation(run):
    return cross_validate(run.recipe, run.dataset).score.value


def offers_the_best(step, value):
    """The step names the button that its validation curve really has."""
    assert App(f"/classify?lesson={step['lesson']}").button(f"Use {value}")
    step.says(f"Press Use {value}")


def neighbours_vote(step):
    assert set(step.picture.ravel()) == {"A", "B"}
    step.says(f"k = {step.model.n_neighbors} nearest rows")


def some_rows_are_kept_back(step):
    train, test = len(step.dataset.train), len(step.dataset.test)
    step.says(f"the {train} filled", f"the {test} hollow")
    step.says(f"{np.trace(step.confusion)} of the {test} right, which is {step.test:.1%}")


def one_neighbour_overfits(step):
    more = step.tries(K, 15, "k to {}")
    assert raggedness(more) < raggedness(step) / 2
    assert more.test > step.test
    step.says(f"only {step[K]} neighbour", f"is {step.train:.0%}", f"falls to {step.test:.1%}")
    wide, narrow = (100 * (run.train - run.test) for run in (step, more))
    step.says(f"{wide:.0f} percentage points with {step[K]}", f"only {narrow:.0f} with {more[K]}")


def many_neighbours_underfit(step):
    fewer = step.tries(K, 15, "k to {}")
    assert min(fewer.train, fewer.test) > max(step.train, step.test) + 0.1
    step.says(f"{step[K]} of the {len(step.dataset.train)}", f"With {step[K]} neighbours")
    step.says(f"Training accuracy is {step.train:.1%} and Test accuracy is {step.test:.1%}")


def folds_take_turns(step):
    scores = cross_validate(step.recipe, step.dataset).held_out
    held_out = np.concatenate([fold.test for fold in step.dataset.folds()])
    assert sorted(held_out) == sorted(step.dataset.train)
    step.says(f"into {len(scores)} parts", f"other {len(scores) - 1}", f"1 to {len(scores)}")
    step.says(f"from {scores.min():.1%} to {scores.max():.1%}", f"mean, {scores.mean():.1%}")


def validation_chooses_k(step):
    offers_the_best(step, 5)
    left, best, right = (validation(step.tries(K, k)) for k in (1, 5, 100))
    assert best > max(left, right) + 0.05


def one_question_makes_two_groups(step):
    root, _, above = step.nodes
    assert root.question.startswith("debt")
    step.says(f"at most {root.threshold:g}", "debt of 50")
    step.says(f"predicts {step.predict(step.rows_at([[60, 50]]))[0]}.")
    step.says(f"{above.n_rows} training rows with a debt above {root.threshold:g}")
    step.says(f"{above.counts[0]} were refused")


def a_row_follows_its_answers(step):
    income, debt, nodes = 80, 20, step.nodes
    second = nodes[nodes[0].children[0]]
    leaf = nodes[second.children[1]]
    assert second.question.startswith("income")
    assert debt <= nodes[0].threshold
    assert income > second.threshold
    step.says(f"income of {income:g} and a debt of {debt:g}")
    step.says(f"at most {nodes[0].threshold:g} and the income is above {second.threshold:g}")
    step.says(f"{leaf.counts[1]} approved loans and {leaf.counts[0]} refused")
    step.says(f"predicts {step.predict(step.rows_at([[income, debt]]))[0]}.")


def the_highest_gain_wins(step):
    income, debt = step.root_split.candidates
    assert (income.name[:6], debt.name[:4]) == ("income", "debt")
    assert debt.score > income.score
    step.says(f"by {debt.score:.3f}", f"only {income.score:.3f}")
    step.says(f"{1 - 1**2} for one class", f"{1 - 2 * 0.5**2} for two classes")


def the_full_tree_overfits(step):
    small = step.tries(DEPTH, 2, "depth to {}")
    assert step.train == 1
    assert small.test > step.test + 0.1
    step.says(f"grows {step.model.get_n_leaves()} leaves", f"falls to {step.test:.1%}")
    step.says(f"only {small.train:.1%}, but its Test accuracy is {small.test:.1%}")


def exceptions_get_their_own_leaves(step):
    leaves = [node for node in step.nodes if node.is_leaf]
    assert not any(leaf.impurity for leaf in leaves)
    step.says(f"{sum(leaf.n_rows == 1 for leaf in leaves)} of its leaves")
    larger = step.tries("model.min_samples_leaf", 30, "leaf to {}")
    assert raggedness(larger) < raggedness(step) / 4
    assert larger.test > step.test
    step.says(f"falls to {larger.train:.1%}", f"rises to {larger.test:.1%}")


def validation_chooses_the_depth(step):
    offers_the_best(step, 2)
    runs = [step.tries(DEPTH, depth) for depth in (1, 2, 5, 10, None)]
    assert rises([run.train for run in runs])
    assert validation(runs[1]) > validation(runs[-1]) + 0.05


def chance_of_a_pass(run, hours):
    return run.model.predict_proba([[hours]])[0, 1]


def hours_at(run, probability):
    log_odds = np.log(probability / (1 - probability))
    hours = (log_odds - run.model.intercept_.item()) / run.model.coef_.item()
    assert chance_of_a_pass(run, hours) == approx(probability)
    return hours


def the_sigmoid_gives_a_probability(step):
    step.says("near 3 hours and then near 6", "after 3 hours, and after 6", "between 0 and 1")
    step.says(f"{chance_of_a_pass(step, 3):.2f} after 3 hours")
    step.says(f"{chance_of_a_pass(step, 6):.2f} after 6")


def the_log_odds_are_a_weighted_sum(step):
    weight, intercept = step.model.coef_.item(), step.model.intercept_.item()
    step.says(f"coefficient), {weight:.3f}", f"weight, {weight:.3f}")
    step.says(f"intercept, −{-intercept:.3f}")
    step.says(f"above {chance_of_a_pass(step, -intercept / weight):.1f}")
    step.says(f"for {step.probe.item():g} hours")


def the_threshold_sets_the_boundary(step):
    usual, strict = step["threshold"], step.tries("threshold", 0.9, "Threshold to {}")
    step.says(f"usually {usual}", f"reaches {usual} at {hours_at(step, usual):.1f} hours")
    boundary = hours_at(step, 0.9)
    assert list(strict.predict([[boundary - 0.01], [boundary + 0.01]])) == ["fail", "pass"]
    step.says(f"right, to {boundary:.1f} hours")


def the_fit_has_the_lowest_log_loss(step):
    X, y = step.rows

    def total(weight, intercept):
        passes = 1 / (1 + np.exp(-weight * X[:, 0] - intercept))
        return len(y) * metrics.log_loss(y, np.column_stack([1 - passes, passes]))

    weight, intercept = step.model.coef_.item(), step.model.intercept_.item()
    lowest = total(weight, intercept)
    for nudge in -0.01, 0.01:
        assert min(total(weight + nudge, intercept), total(weight, intercept + nudge)) > lowest
    _, guessed_intercept, _, guessed_weight = step["weights"]
    step.says(f"has {total(float(guessed_weight), float(guessed_intercept)):.2f}")
    step.says("type 1.5 for hours of study and −7", f"to {total(1.5, -7):.2f}", f"{lowest:.2f} is")


def the_boundary_is_straight(step):
    curved, places = step.tries("prep.degree", 3, "degree to {}"), step.dataset.X
    assert is_flat(places, step.model.decision_function(places))
    assert curved.test > step.test
    step.says(f"is {step.test:.1%}", f"rises to {curved.test:.1%}")


def points_join_the_nearest_centroid(step):
    places = step.grid.reshape(-1, 2)
    distances = np.linalg.norm(places[:, None] - step.model.cluster_centers_, axis=2)
    assert (step.model.predict(places) == distances.argmin(axis=1)).all()
    assert rand(step) == 1


def first_assignment(step):
    starts = np.reshape(step["model.starts"], (-1, 2))
    return np.linalg.norm(step.dataset.X[:, None] - starts, axis=2).argmin(axis=1)


def frames_from_here(step):
    frames = training_animation(step.fit, None).frames
    return [frame for frame in frames if frame.step >= float(step["view.step"])]


def the_first_assignment_is_poor(step):
    labels, truth = first_assignment(step), step.dataset.y
    assert frames_from_here(step)[0].caption.startswith("Assign")
    assert any(len(set(labels[truth == group])) == 2 for group in set(truth))
    assert len(set(truth[labels == 0])) == 2
    step.says(f"here {step[CLUSTERS]} badly", "Cluster 1")


def centroids_move_to_the_means(step):
    X, before = step.dataset.X, first_assignment(step)
    means = np.array([X[before == cluster].mean(axis=0) for cluster in range(step[CLUSTERS])])
    after = np.linalg.norm(X[:, None] - means, axis=2).argmin(axis=1)
    assert frames_from_here(step)[0].caption.startswith("Move")
    step.says(f"so {np.sum(before != after)} points")


def the_inertia_falls_until_nothing_changes(step):
    frames = training_animation(step.fit, None).frames
    inertia = np.array([frame.heights[0] for frame in frames])
    assert never_falls(-inertia)
    assert "no row changes cluster" in frames_from_here(step)[-1].caption
    step.says(f"from {inertia[0]:.0f} to {inertia[-1]:.0f}")


def the_elbow_is_at_three(step):
    assert (overlap(step) > 0).sum(axis=0).max() == 2
    three, four = step.tries(CLUSTERS, 3, "k to {}"), step.tries(CLUSTERS, 4, "then to {}")
    inertia = [step.but({CLUSTERS: k}).model.inertia_ for k in range(1, 9)]
    falls = -np.diff(inertia)
    step.says(f"and {step[CLUSTERS]} is too few", f"at {2 + np.argmax(falls[:-1] / falls[1:])}:")
    step.says(f"from {step.model.inertia_:.0f} to {three.model.inertia_:.0f}")
    step.says(f"only to {four.model.inertia_:.0f}")


CHECKS = {
    **checks_for(
        "train-test",
        neighbours_vote,
        some_rows_are_kept_back,
        one_neighbour_overfits,
        many_neighbours_underfit,
        folds_take_turns,
        validation_chooses_k,
    ),
    **checks_for(
        "decision-tree",
        one_question_makes_two_groups,
        a_row_follows_its_answers,
        the_highest_gain_wins,
        the_full_tree_overfits,
        exceptions_get_their_own_leaves,
        validation_chooses_the_depth,
    ),
    **checks_for(
        "logistic-regression",
        the_sigmoid_gives_a_probability,
        the_log_odds_are_a_weighted_sum,
        the_threshold_sets_the_boundary,
        the_fit_has_the_lowest_log_loss,
        the_boundary_is_straight,
    ),
    **checks_for(
        "clustering",
        points_join_the_nearest_centroid,
        the_first_assignment_is_poor,
        centroids_move_to_the_means,
        the_inertia_falls_until_nothing_changes,
        the_elbow_is_at_three,
    ),
}
