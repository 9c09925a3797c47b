"""What the lesson on missing values says."""

import numpy as np

from tests.lab.lessons.claims.checks import checks_for


def both_branches_get_a_share(step):
    for line in step.explanation.steps[0].lines:
        step.says(line.expression.text().replace("/", "of"))
    unknown = step.but({"probe": ["?", "?"]}).explanation
    assert len(unknown.evidence.ends) == 4
    step.says(f"predicts {unknown.prediction}, at {max(unknown.probabilities):.1%}")


def counts_are_fractions(step):
    unmeasured = np.isnan(step.dataset.values).all(axis=1).sum()
    step.says(f"these {len(step.dataset)} penguins, {unmeasured} have no")
    assert all(node.n_rows % 1 for node in step.nodes[1:])
    dropped = step.tries("data.gaps", "drop", "Missing values to {}")
    assert not any(node.n_rows % 1 for node in dropped.nodes)
    step.says(f"add up to {dropped.nodes[0].n_rows}")


def the_gain_is_scaled(step):
    def scalings(run):
        return [one for one in run.root_split.steps if one.title == "Scale by the known share"]

    (scaling,) = scalings(step)
    step.says(scaling.lines[0].expression.text().partition(" × ")[0])
    assert not scalings(step.tries("data.gaps", "fill", "Missing values to {}"))


CHECKS = checks_for("gaps", both_branches_get_a_share, counts_are_fractions, the_gain_is_scaled)
