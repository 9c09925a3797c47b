"""What the lesson on dendrograms claims."""

import math

import numpy as np

from tests.lab.lessons.claims.checks import checks_for
from tests.lab.lessons.claims.cluster import overlap, rand


def linkages_give_other_heights(step):
    step.says("at {:g}, {:g}, {:g} and {:g}".format(*step.dataset.X[:, 0]))
    step.says("of {:g}, {:g} and {:g}".format(*step.model.distances_))
    complete = step.tries("model.linkage", "complete", "Linkage to {}")
    step.says("are {:g}, {:g} and {:g}".format(*complete.model.distances_))


def long_branches_are_a_good_place_to_cut(step):
    step.says(f"crosses {step.model.n_clusters_} branches")
    lower = step.tries("model.distance_threshold", 20, "height of {}")
    below, above = step.model.distances_[-4:-2]
    assert above - below == np.diff(step.model.distances_).max()
    assert rand(lower) == 1
    step.says(f"from {math.ceil(below)} to {math.floor(above)}")
    step.says(f"same {lower.model.n_clusters_} clusters")


def single_linkage_follows_the_moons(step):
    step.says(f"index is {rand(step):g}")
    assert rand(step.tries("model.linkage", "ward", "Linkage to {}")) < 0.5


def single_linkage_chains(step):
    large, small = overlap(step).sum(axis=0)
    assert small == 1
    step.says(f"has {large} rows")
    assert rand(step.tries("data.noise", 0.06, "down to {}")) == 1


CHECKS = checks_for(
    "dendrograms",
    linkages_give_other_heights,
    long_branches_are_a_good_place_to_cut,
    single_linkage_follows_the_moons,
    single_linkage_chains,
)
