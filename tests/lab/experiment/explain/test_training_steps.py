import pytest

from playground_core.explanation.calculation import cell_text
from playground_core.explanation.trace import has_trace, trace
from playground_core.explanation.training_steps import explain_steps, has_training_steps
from playground_core.lab.catalogue import ENTRIES, models_for
from playground_core.lab.experiment.explain import preparation
from tests.experiments import RELEASED, for_entries, offered, run, shop, shop_roles, uploaded
from tests.explanation_checks import assert_reaches, checked_calculation

SHOP = uploaded(shop(30))


def assert_sums_arrive(fit):
    given = fit.model, fit.X_train, fit.y_train, fit.names
    explained = explain_steps(*given)
    if not has_trace(type(fit.model)):
        explanations = [checked_calculation(explanation) for explanation in explained]
        assert any(explanation.reached for explanation in explanations)
        for explanation in filter(lambda explanation: explanation.reached, explanations):
            assert_reaches(explanation, fit.model)
        return
    shots = trace(*given).snapshots()
    assert {shot.step for shot in shots[1:]} <= set(explained.steps)
    for shot in [*shots[:3], *shots[3:][-2:]]:
        if shot.step in explained.steps:
            assert_reaches(checked_calculation(explained.at(shot.step)), shot.model)


@for_entries([entry for entry in ENTRIES if has_training_steps(entry.estimator)])
@pytest.mark.parametrize("table", ["generated", "shop"])
def test_the_training_steps_arrive_at_the_real_next_state(entry, table):
    settings = {"prep.scaling": "z-score"}
    if table == "shop":
        _, fit = run(entry, settings | shop_roles(entry) | {"data.gaps": "fill"}, SHOP)
    else:
        _, fit = run(entry, offered(entry, settings | {"data.n_samples": 20}))
    assert_sums_arrive(fit)


def test_every_released_model_explains_its_training():
    assert [entry.id for entry in RELEASED if not has_training_steps(entry.estimator)] == []


DESCENT = {"model.solver": "gradient-descent", "model.max_iter": 5}
IRIS = {"data": "iris", "split.test_size": 0.8}
VARIANTS = [
    ("regress", "gradient-descent", {"model.batch_size": 2, "model.max_iter": 3}),
    ("regress", "gradient-descent", {"model.batch_size": 8, "model.max_iter": 3}),
    ("regress", "gradient-descent", {"model.learning_rate": 3, "prep.degree": 3}),
    ("regress", "linear", {"prep.degree": 6}),
    ("classify", "logistic", DESCENT | {"model.penalty": "l1", "model.class_weight": "balanced"}),
    ("classify", "logistic", DESCENT | IRIS),
    ("classify", "logistic", DESCENT | IRIS | {"model.multi_class": "ovr"}),
    ("classify", "logistic", IRIS),
    ("classify", "logistic", {"model.penalty": "none", "data.n_samples": 200}),
    ("classify", "logistic", {"model.class_weight": "balanced", "data.imbalance": 3}),
    ("classify", "qda", {"model.reg_param": 0.3}),
    ("classify", "adaboost", IRIS),
    ("classify", "svm", {"model.class_weight": "balanced", "data.imbalance": 3}),
    ("classify", "gaussian-nb", IRIS | {"model.shared_variance": True}),
    ("classify", "multinomial-nb", {"data": "spam", "prep.text": "tf-idf", "model.alpha": 0}),
    ("classify", "svm", IRIS | {"model.kernel": "linear"}),
    ("classify", "svm", {"model.kernel": "poly", "model.C": "inf"}),
    ("classify", "tree", {"model.ccp_alpha": 0.1, "data.label_noise": 0.3}),
    (
        "classify",
        "tree",
        {"model.pruning": "node-cost", "model.node_cost": 0.05, "data.label_noise": 0.3},
    ),
    ("regress", "tree", {"model.pruning": "reduced-error", "model.validation_fraction": 0.4}),
    ("classify", "c45", {"data.label_noise": 0.3, "data.n_samples": 80}),
    ("classify", "boosting", IRIS | {"model.subsample": 0.5}),
    ("cluster", "kmeans", {"model.init": "labels"}),
    ("cluster", "kmeans", {"model.init": "placed", "model.starts": "0,0,90,90,99,99"}),
    ("cluster", "gmm", {"model.covariance_type": "diag"}),
]


@pytest.mark.parametrize(("task", "model", "settings"), VARIANTS, ids=str)
def test_the_steps_follow_each_way_of_training(task, model, settings):
    small = {} if "data" in settings else {"data.n_samples": 20}
    assert_sums_arrive(run(models_for(task)[model], small | settings)[1])


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("logistic", {"prep.scaling": "z-score", "prep.degree": 2}),
        ("knn", {"prep.scaling": "robust", "data.extra": ()}),
        ("knn", {"prep.scaling": "min-max", "data.extra": ()}),
        ("categorical-nb", {}),
    ],
)
def test_preparing_arrives_at_the_table_that_the_model_sees(model, settings):
    entry = models_for("classify")[model]
    _, fit = run(entry, shop_roles(entry) | {"data.gaps": "fill"} | settings, SHOP)
    found = list(preparation.explanations(fit))
    for explanation, step in zip(found, fit.steps, strict=True):
        assert_reaches(checked_calculation(explanation), step)
    _, (name, cells), *_ = found[-1].steps[-1].table.items()
    assert name == fit.names.features[0]
    assert list(map(cell_text, cells)) == list(map(cell_text, fit.X_train[: len(cells), 0]))
