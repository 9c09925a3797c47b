"""What the lesson on principal components claims."""

import numpy as np

from tests.lab.lessons.claims.checks import checks_for
from tests.lab.lessons.claims.cluster import rand

KEY, PHRASE = "data.components", "components to {}"


def the_first_component_is_the_diagonal(step):
    pca = step.dataset.projection.pca
    assert np.allclose(pca.components_[0], np.sqrt(0.5))
    step.says("variance of {:.4g}, against {:.4g}".format(*pca.explained_variance_))
    kept = step.tries(KEY, 1, PHRASE).dataset
    step.says(f"{kept.projection.share(len(kept.features)):.0%}")


def two_components_picture_the_irises(step):
    step.says(f"hold {step.dataset.projection.share(2):.1%}")
    assert len(step.dataset.given) == 4
    assert step.tries(KEY, 1, PHRASE).test > 0.9
    first, second = step.dataset.projection.pca.components_[:2]
    assert np.sum(first > 1.3 * np.abs(second)) == 3


def large_numbers_take_over(step):
    projection = step.dataset.projection
    step.says(f"over {np.floor(1000 * projection.share(1)) / 10}%")
    heaviest = projection.pca.components_[0].argmax()
    assert step.dataset.given[heaviest].name == "body_mass_g"
    assert projection.pca.components_[0, heaviest] > 0.999
    scaled = step.tries("prep.scaling", "z-score", "Scaling to {}")
    assert np.abs(scaled.dataset.projection.pca.components_[0]).min() > 0.3
    step.says(f"from {step.test:.1%} to {scaled.test:.1%}")


def pca_knows_no_groups(step):
    step.says(f"is {rand(step):g}")
    assert all(along > 3 * across for (along, _), (_, across) in step.model.covariances_)
    assert rand(step.tries(KEY, 1, PHRASE)) < 0.05


CHECKS = checks_for(
    "pca",
    the_first_component_is_the_diagonal,
    two_components_picture_the_irises,
    large_numbers_take_over,
    pca_knows_no_groups,
)
