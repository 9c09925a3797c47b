import pickle

import numpy as np
import pytest

from playground_core import SVC, Experiment
from playground_core.datasets import make_moons
from playground_core.model_selection import train_test_split
from playground_core.resources.progress import FitWarning
from tests.experiments import csv_bytes, shop, typed

TABLE = csv_bytes(shop())


def test_scores_are_those_of_the_estimator():
    X, y = make_moons(300, noise=0.2, random_state=0)
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
    model = SVC(10).fit(X, y)
    scores = Experiment("classify", {"data.noise": 0.2, "model": "svm", "model.C": 10}).scores()
    assert scores == {
        "train": model.score(X, y),
        "test": model.score(X_test, y_test),
        "baseline": 0.5,
    }


def test_it_is_one_frozen_value():
    experiment = Experiment("cluster", typed({"x": [1, 2], "y": [3, 4]}))
    copies = [
        Experiment(experiment.page, experiment.settings),
        Experiment.from_link(experiment.to_link()),
        pickle.loads(pickle.dumps(experiment)),
        eval(repr(experiment)),
    ]
    assert {experiment, *copies} == {experiment}
    assert experiment != Experiment("cluster")
    with pytest.raises(TypeError):
        experiment.settings["model"] = "gmm"


def test_a_bad_setting_raises_but_in_a_link_only_warns():
    with pytest.raises(ValueError, match=r"model\.n_neighbors"):
        Experiment("classify", {"model.n_neighbors": 0})
    with pytest.raises(ValueError, match="page"):
        Experiment("lessons")
    with pytest.warns(UserWarning, match=r"model\.n_neighbors"):
        assert Experiment.from_link("/classify?model.n_neighbors=0") == Experiment()


def test_a_fits_notes_become_warnings():
    with pytest.warns(FitWarning, match="diverged"):
        Experiment("regress", {"model": "gradient-descent", "model.learning_rate": 10}).scores()


def test_a_drawing_too_large_for_a_link_warns():
    x, y = np.random.default_rng(0).random((2, 2000))
    with pytest.warns(UserWarning, match="too large for a link"):
        Experiment("cluster", typed({"x": x, "y": y})).to_link()


def test_a_file_travels_only_in_a_saved_experiment_that_includes_it(tmp_path):
    experiment = Experiment("classify", {"data": "upload"}, file=TABLE)
    link, path = experiment.to_link(), tmp_path / "experiment.json"
    assert Experiment.from_link(link, file=TABLE).scores() == experiment.scores()
    with pytest.raises(ValueError, match="Upload it"):
        Experiment.from_link(link).scores()
    with pytest.raises(ValueError, match="not the file"):
        Experiment.from_link(link, file=csv_bytes(shop(seed=1)))
    experiment.save(path, include_data=True)
    assert Experiment.load(path).scores() == experiment.scores()
    experiment.save(path)
    assert Experiment.load(path, file=TABLE).scores() == experiment.scores()


def test_a_comparison_is_scored_model_by_model():
    comparison = Experiment("compare", {"m1": "svm", "m1.C": 10, "m2": "tree", "data": "xor"})
    assert comparison.models() == [
        Experiment("classify", {"data": "xor", "model": "svm", "model.C": 10}),
        Experiment("classify", {"data": "xor", "model": "tree"}),
    ]
    with pytest.raises(ValueError, match="several models"):
        comparison.scores()
