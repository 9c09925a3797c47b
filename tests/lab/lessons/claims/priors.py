"""What the lesson on maximum likelihood and MAP claims."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from tests.lab.lessons.claims.checks import checks_for

ALPHA = "model.alpha"


def overcast_given_no(run):
    lines = (line for step in run.explanation.steps for line in step.lines)
    return next(line.value for line in lines if line.label == "P(outlook: overcast | no)")


def outlooks_without_play(run):
    outlooks = run.dataset.X[:, run.dataset.axes[0]]
    seen = outlooks[run.dataset.y == "no"].tolist()
    return np.array([seen.count(name) for name in ("overcast", "rainy", "sunny")])


def counting_is_maximum_likelihood(step):
    step.says(f"the {outlooks_without_play(step).sum()} days", f"is {overcast_given_no(step):g}")
    smoothed = step.tries(ALPHA, 1, "α to {}")
    step.says(f"estimate {overcast_given_no(smoothed):g}")
    assert min(smoothed.explanation.probabilities) > 0 == min(step.explanation.probabilities)


def smoothing_is_a_dirichlet_prior(step):
    counts, prior = outlooks_without_play(step), stats.dirichlet(np.full(3, step[ALPHA] + 1))

    def loss(scores):
        shares = special.softmax(scores)
        return -counts @ np.log(shares) - prior.logpdf(shares)

    mode = special.softmax(optimize.minimize(loss, np.zeros(3)).x)
    assert overcast_given_no(step) == pytest.approx(mode[0], abs=1e-4)
    step.says("α + 1")
    step.says(f"becomes {overcast_given_no(step.tries(ALPHA, 100, 'α to {}')):.4f}")


def ridge_is_a_gaussian_prior(step):
    step.says(f"is −{-step.test:.3f}")
    assert step.train == pytest.approx(step.but({"model": "linear"}).train, abs=0.01)
    shrunk = step.tries(ALPHA, 0.01, "α to {}")
    step.says(f"of {shrunk.test:.3f}")
    assert np.abs(step.model.coef_).max() > 20 * np.abs(shrunk.model.coef_).max()


def data_outweighs_the_prior(step):
    (X, y), noise = step.rows, step["data.noise"]

    def loss(line):
        likelihood = stats.norm.logpdf(y, line[0] * X[:, 0] + line[1], noise).sum()
        return -likelihood - stats.norm.logpdf(line[0], 0, noise / np.sqrt(step[ALPHA]))

    assert step.model.coef_[0] == pytest.approx(optimize.minimize(loss, [0, 0]).x[0], abs=1e-4)
    more = step.tries("data.n_samples", 1000, "Rows to {}")
    for run, words in (
        (step, "{:.2f}, though maximum likelihood gives {:.2f}"),
        (more, "{:.2f} against {:.2f}"),
    ):
        step.says(
            words.format(run.model.coef_[0], np.polyfit(run.rows[0][:, 0], run.rows[1], 1)[0])
        )


CHECKS = checks_for(
    "priors",
    counting_is_maximum_likelihood,
    smoothing_is_a_dirichlet_prior,
    ridge_is_a_gaussian_prior,
    data_outweighs_the_prior,
)
