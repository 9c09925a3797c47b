"""What the lesson on LDA and QDA says."""

import numpy as np
import pytest

from tests.lab.lessons.claims.checks import checks_for


def priors_slide_the_boundary(step):
    def share_of_the_way_to_b(run):
        a, b = run.model.decision_function(run.model.means_)
        return a / (a - b)

    uneven = step.tries("data.imbalance", 10, "Imbalance to {}")
    assert share_of_the_way_to_b(step) == pytest.approx(0.5)
    assert share_of_the_way_to_b(uneven) > 0.6
    equal = uneven.but({"model.priors": "equal"})
    assert equal.model.scalings_ == pytest.approx(uneven.model.scalings_)


def units_cancel(step):
    assert step.model.scalings_.shape == (4, 2)
    step.says(f"{step.model.explained_variance_ratio_[0]:.1%} of the separation")
    scaled = step.tries("prep.scaling", "z-score", "Scaling to {}")
    assert scaled.fit.responses == pytest.approx(step.fit.responses)


def tilt_alone_can_decide(step):
    step.says(f"Test accuracy is {step.test:.1%}")
    assert np.prod(step.model.covariance_[:, 0, 1]) < 0
    assert np.abs(np.diff(step.model.means_, axis=0)).max() < 0.3
    pooled = step.tries("model", "lda", "Model to {}")
    assert abs(pooled.test - 0.5) < 0.1
    assert np.linalg.cond(pooled.model.covariance_) < 1.3


def regularisation_steadies_it(step):
    width, (rows,) = step.model.n_features_in_, set(np.unique_counts(step.rows[1]).counts)
    step.says(f"{step['data.noise_columns']} columns", f"accuracy is {step.test:.1%}")
    step.says(f"{width * (width + 1) // 2} numbers to learn from {rows} rows")
    assert step.train == 1
    pulled = step.tries("model.reg_param", 0.8, "Regularisation to {}")
    step.says(f"rises to {pulled.test:.1%}")
    assert pulled.test > step.test + 0.2


CHECKS = checks_for(
    "discriminants",
    priors_slide_the_boundary,
    units_cancel,
    tilt_alone_can_decide,
    regularisation_steadies_it,
)
