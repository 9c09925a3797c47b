"""What the lessons on ID3, XOR, pruning and forests claim."""

import itertools

import numpy as np
from pytest import approx  # noqa: PT013

from playground_core import ensembles, trees
from playground_core.lab.experiment.evaluate.tuning import by_pruning
from playground_core.lab.experiment.recipe.link import write_link
from tests.lab.app import App
from tests.lab.lessons.claims.checks import Run, checks_for, never_falls, raggedness

DEPTH, ALPHA, TREES = "model.max_depth", "model.ccp_alpha", "model.n_estimators"


def leaves(run):
    return run.model.get_n_leaves()


def candidates(run):
    return {found.name: found for found in run.root_split.candidates}


def asked(run, node):
    return run.fit.names.features[node.feature]


def branches(run):
    return {node.answer: node for node in run.nodes if node.parent == 0}


def without_applicant(step):
    assert "applicant" in step["data.extra"]
    return step.tries("data.extra", [name for name in step["data.extra"] if name != "applicant"])


def overcast_is_pure(step):
    root = step.nodes[0]
    (no, yes), overcast = root.counts, branches(step)["overcast"]
    assert asked(step, root) == "outlook"
    assert [name for name, node in branches(step).items() if not node.impurity] == ["overcast"]
    step.says(f"Of {root.n_rows} days, {yes} say yes and {no} say no", f"{root.impurity:.2f} bits")
    step.says(f"All {overcast.counts[1]} of its days", f"entropy is {overcast.impurity:g}")


def outlook_gains_most(step):
    root, found = step.nodes[0], candidates(step)
    left = sum(node.n_rows * node.impurity for node in branches(step).values()) / root.n_rows
    assert max(found, key=lambda name: found[name].score) == "outlook"
    step.says(f"get {left:.2f}", f"from {root.impurity:.2f}", f"gain, {found['outlook'].score:.2f}")
    X, y = step.rows
    for wind, words in ("false", "calm days split"), ("true", "windy days"):
        plays = y[X[:, found["windy"].feature] == wind]
        step.says(f"{words} {np.sum(plays == 'yes')} to {np.sum(plays == 'no')}")
    step.says(f"only {found['windy'].score:.3f}")


def the_weather_tree_is_quinlans(step):
    assert asked(step, branches(step)["sunny"]) == "humidity"
    assert asked(step, branches(step)["rainy"]) == "windy"
    assert "temperature" in step.fit.names.features
    assert "temperature" not in {asked(step, node) for node in step.nodes if not node.is_leaf}
    assert step.train == 1
    assert step.predict(step.rows_at([[1, 0], [1, 1]])).tolist() == ["yes", "yes"]
    windy = step.but({"slice": "windy,true"})
    assert windy.predict(windy.rows_at([[1, 0], [1, 1]])).tolist() == ["no", "no"]
    step.says(f"{leaves(step)} leaves")


def an_id_column_wins(step):
    day = candidates(step)["day"]
    assert step.root_split.winner == day.feature
    assert day.score == approx(step.nodes[0].impurity)
    assert {node.n_rows for node in branches(step).values()} == {1}
    tomorrow = step.dataset.X.copy()
    tomorrow[:, day.feature] = "D15"
    assert set(step.predict(tomorrow)) == {"yes"}
    step.says(f"{len(branches(step))} branches", f"whole {day.score:.2f}")


def an_id_column_fails_the_test(step):
    honest = without_applicant(step)
    assert asked(step, step.nodes[0]) == "applicant"
    assert leaves(step) == len(step.dataset.train)
    assert len(np.unique(step.picture)) == 1
    assert step.test == step.baseline < honest.test
    step.says(f"is {100 * step.train:g}%", f"is {step.test:.1%}", f"rises to {honest.test:.1%}")


def c45_refuses_an_id_column(step):
    def rules(run):
        return [rule.text for rule in trees.tree_rules(run.model, run.fit.names)]

    least = f"at least {step['model.min_samples_leaf']} rows in two branches"
    assert least in candidates(step)["applicant"].ineligible
    assert step.root_split.score_name == "gain ratio"
    assert rules(without_applicant(step)) == rules(step)
    step.says(least, f"is {step.test:.1%}")


def the_first_cut_is_blind(step):
    X, y = step.rows
    for feature in 0, 1:
        middle = trees.try_split(step.model, X, y, step.fit.names, 0, feature, 0.0)
        assert middle.score < min(0.003, middle.best_score)
        for side in X[:, feature] <= 0, X[:, feature] > 0:
            assert np.mean(y[side] == "A") == approx(0.5, abs=0.06)
    for run in step, step.tries("model.criterion", "entropy", "to {}"):
        assert min(node.n_rows for node in run.nodes) < 0.1 * len(y)
        assert run.test < 0.6


def greed_needs_extra_depth(step):
    left, low = (step.dataset.X <= 0).T
    assert np.mean((left != low) == (step.dataset.y == "B")) > 0.99
    needed = next(depth for depth in range(1, 21) if step.tries(DEPTH, depth).test == 1)
    assert needed > step.model.get_depth() == 2
    step.says(f"depth {step[DEPTH]}", f"scores {step.test:.1%}", f"to depth {needed}")


def stopping_early_loses_everything(step):
    stopped = step.tries("model.min_gain", 0.05, "gain to {}")
    assert leaves(stopped) == 1
    assert max(found.score for found in candidates(step).values()) < stopped["model.min_gain"]
    step.says(f"is {100 * step.test:g}%")


def the_product_needs_one_cut(step):
    root = step.nodes[0]
    assert leaves(step) == 2
    assert abs(root.threshold) < 0.2
    assert "".join(step.predict([[1, 1], [-1, 1], [-1, -1], [1, -1]])) == "ABAB"
    assert step.tries("prep.degree", 1, "degree to {}").test < 0.6
    step.says(f"product {asked(step, root)}", f"scores {step.test:.1%}")


def depth_helps_only_the_training_score(step):
    grown = [step.tries(DEPTH, depth) for depth in step.recipe.controls[DEPTH].stops()]
    assert step.test > 0.75
    assert never_falls([run.train for run in grown])
    assert grown[-1].test < step.test
    step.says(f"{leaves(step)} leaves", f"ends at {100 * grown[-1].train:g}%")


def wrong_labels_grow_slivers(step):
    clean = step.tries("data.label_noise", 0, "noise to {}")
    assert step.train == 1
    assert raggedness(clean) < raggedness(step) / 2
    step.says(f"has {leaves(step)} leaves", f"down to {step.test:.1%}", f"only {leaves(clean)}")
    step.says(f"{np.mean(step.dataset.y != clean.dataset.y):.0%} of the labels")


def pruning_helps_until_nothing_is_left(step):
    full = step.tries(ALPHA, 0, "from {}")
    bare = step.tries(ALPHA, step.control(ALPHA).high)
    assert step.train < full.train
    assert step.test > full.test
    assert leaves(bare) == 1
    assert bare.test == bare.baseline
    step.says(f"Only {leaves(step)} leaves", f"rises to {step.test:.1%}")


def validation_chooses_the_size(step):
    curve = by_pruning(step.scoring, step.fit, "ccp_alpha")[0]
    assert never_falls(curve.training_error)
    assert curve.n_leaves[curve.training_error.argmin()] == leaves(step)
    assert curve.validation_error.min() < curve.validation_error[[0, -1]].min() - 0.05
    best = curve.n_leaves[np.isclose(curve.validation_error, curve.validation_error.min())].min()
    assert f"{best} leaves give the lowest validation error" in App(write_link(step.recipe)).text
    runs = (step.tries(ALPHA, alpha) for alpha in step.control(ALPHA).stops())
    on_the_star = [run for run in runs if leaves(run) == best]
    assert on_the_star
    assert on_the_star[0].test > step.test
    step.says(f"prefers {best} leaves")


def one_tree(step):
    return Run(step.recipe.changed({"model": "tree", DEPTH: None}, ("model.",)))


def members(run):
    places = run.grid.reshape(-1, 2)
    return np.array([tree.predict(places) for tree in run.model.estimators_])


def a_lone_tree_is_unsteady(step):
    assert step.train == 1
    radius = np.linalg.norm(step.grid, axis=2)
    runs = [step, *(step.tries("split.random_state", seed) for seed in (1, 2, 3))]
    for run in runs:
        assert np.mean(run.picture[radius < 0.6] == "B") > 0.65
        assert np.mean(run.picture[radius > 0.9] == "A") > 0.65
    for first, second in itertools.combinations(runs, 2):
        assert np.mean(first.picture != second.picture) > 0.1
    step.says(f"scores {step.test:.1%}")


def the_forest_beats_its_trees(step):
    X, y = step.dataset.X[step.dataset.test], step.dataset.y[step.dataset.test]
    alone = np.mean([np.mean(tree.predict(X) == y) for tree in step.model.estimators_])
    assert alone < one_tree(step).test < step.test
    assert step.tries(TREES, 1, "down to {}").test < step.test
    assert len(np.unique(members(step), axis=0)) == step[TREES]
    step.says(f"vote of {step[TREES]}", f"rises to {step.test:.1%}", f"only {alone:.0%}")


def like_trees_gain_nothing(step):
    varied = step.tries("model.bootstrap", True, "(bagging) to {}")
    assert len(np.unique(members(step), axis=0)) == 1
    assert len(np.unique(members(varied), axis=0)) == step[TREES]
    assert one_tree(step).test == step.test < varied.test
    step.says(f"All {step[TREES]} together score {step.test:.1%}")


def more_trees_level_off(step):
    more = step.tries(TREES, 300, "Trees to {}")
    scores, longer = (ensembles.out_of_bag_curve(r.model, *r.rows).scores for r in (step, more))
    left_out = ensembles.out_of_bag_curve(step.model, *step.rows).n_rows[0]
    assert left_out / len(step.dataset.train) == approx(1 / 3, abs=0.08)
    assert scores[-1] > scores[:3].mean() + 0.03
    assert scores[-1] == approx(step.test, abs=0.06)
    assert longer[-1] == approx(scores[-1], abs=0.02)
    assert more.test == approx(step.test, abs=0.02)


CHECKS = {
    **checks_for(
        "id3",
        overcast_is_pure,
        outlook_gains_most,
        the_weather_tree_is_quinlans,
        an_id_column_wins,
        an_id_column_fails_the_test,
        c45_refuses_an_id_column,
    ),
    **checks_for(
        "xor",
        the_first_cut_is_blind,
        greed_needs_extra_depth,
        stopping_early_loses_everything,
        the_product_needs_one_cut,
    ),
    **checks_for(
        "pruning",
        depth_helps_only_the_training_score,
        wrong_labels_grow_slivers,
        pruning_helps_until_nothing_is_left,
        validation_chooses_the_size,
    ),
    **checks_for(
        "forest",
        a_lone_tree_is_unsteady,
        the_forest_beats_its_trees,
        like_trees_gain_nothing,
        more_trees_level_off,
    ),
}
