import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from playground_core import Experiment
from playground_core.lab.figures.palette import rgb, style
from playground_core.lab.views import context
from playground_core.lab.views.panels.play.play import MAX_BYTES
from tests.lab.app import App


@pytest.fixture
def fits(monkeypatch):
    """The models that the main plot has been fitted with."""
    made, fit_model = [], context.fit_model
    monkeypatch.setattr(
        context, "fit_model", lambda *given: made.append(given) or fit_model(*given)
    )
    return made


def test_it_opens_on_a_fitted_plot_with_the_scores_of_its_own_link():
    app = App()
    scores = Experiment.from_link(app.link).scores()
    assert app.scores["Training accuracy"] == f"{scores['train']:.1%}"
    assert app.scores["Test accuracy"] == f"{scores['test']:.1%}"
    assert app.scores["Baseline: always “A”"] == "50.0%"
    assert {"A", "B", "test row", "mistake"} <= app.traces().keys()


@pytest.mark.parametrize(
    "settings",
    ["model=knn&prep.scaling=z-score", "model=svm", "model=tree", "model=logistic&prep.degree=3"],
)
def test_the_colour_under_each_point_is_the_class_predicted_there(settings):
    app = App(f"/classify?data=blobs&data.cluster_std=3&split.test_size=0&{settings}")
    (image,) = app.charts["main"]["layout"]["images"]
    raw = base64.b64decode(image["source"].partition(",")[2])
    pixels = np.array(Image.open(io.BytesIO(raw)).convert("RGBA"))
    fit = app.fit
    cells = np.random.default_rng(0).integers(0, len(pixels), (300, 2))
    shares = (cells + 0.5) / len(pixels)
    places = [image["x"], image["y"]] + shares * [image["sizex"], -image["sizey"]]
    expected = [rgb(style("ABC".index(label)).colour) for label in fit.pipeline.predict(places)]
    assert list(map(tuple, pixels[cells[:, 1], cells[:, 0], :3])) == expected


def test_the_crosses_are_as_many_as_the_mistakes():
    app = App("/classify?model=logistic&split.test_size=0")
    crosses = sum(x is not None for x in app.traces()["mistake"]["x"])
    assert app.scores["Training accuracy"] == f"{1 - crosses / 300:.1%}"


def test_a_link_restores_the_experiment():
    first = App().set("model", "svm").set("model.C", "3.7").set("data", "xor").point("probe", 2, 2)
    second = App(first.link)
    assert second.query == first.query
    assert second.charts["main"]["data"] == first.charts["main"]["data"]


def test_the_first_screens_invitation_to_overfit_lowers_the_test_score():
    app = App()
    before = Experiment.from_link(app.link).scores()
    after = Experiment.from_link(app.press("Try k = 1").link).scores()
    assert after["train"] == 1 > before["train"]
    assert after["test"] < before["test"] - 0.03


def test_a_lassos_equation_keeps_its_zeros_behind_a_scaler():
    app = App("/regress?model=lasso&model.alpha=0.3&prep.degree=6&prep.scaling=z-score")
    fit = app.fit
    shown = app.text.split("The fitted equation")[1].split("In the original units")[0]
    assert 0 < shown.count("·") == sum(fit.model.coef_ != 0) < 6


def test_every_frame_of_a_k_means_animation_shows_its_centroids():
    for frame in App("/cluster?panel=play").frames:
        (centroids,) = [t for t in frame["charts"]["main"]["over"] if t["name"] == "centroid"]
        assert len(centroids["x"]) == 3


@pytest.mark.parametrize("data", ["moons", "circles", "blobs", "spirals"])
def test_dbscan_opens_with_a_reach_that_suits_the_shape(data):
    app = App(f"/cluster?data={data}").set("model", "dbscan")
    assert Experiment.from_link(app.link).scores()["adjusted_rand"] > 0.9


def test_a_slice_fades_the_rows_that_it_does_not_speak_for():
    # Held at "not windy", the slice says "play" for the two rainy, windy days.
    traces = App("/classify?data=weather&view.plot=slice").charts["main"]["data"]
    (veils,) = [trace for trace in traces if trace.get("opacity") == 0.6]
    assert [round(x) for x in veils["x"]] == [1, 1]


def test_a_junk_link_names_each_bad_key_and_keeps_the_good_ones():
    app = App("/classify?model=svm&model.C=lots&data.n_samples=999999999&data.noise=0.1&colour=red")
    assert all(key in app.alerts for key in ("model.C", "data.n_samples", "colour"))
    assert (app.query["model.C"], app.query["data.n_samples"], app.query["data.noise"]) == (
        "1",
        "300",
        "0.1",
    )


def test_a_value_typed_out_of_range_is_refused_and_the_old_one_stays():
    app = App("/classify?model.n_neighbors=9").set("model.n_neighbors", "0")
    assert "Neighbours k must be a whole number from 1 to 100" in app.alerts
    assert app.query["model.n_neighbors"] == "9"


def test_the_threshold_and_the_panels_refit_nothing(fits):
    app = App("/classify?model=logistic&model.C=3.21")
    before = app.charts["main"]
    app.set("panel", "confusion").set("panel", "threshold").set("threshold", "0.9")
    assert len(fits) == 1
    assert app.charts["main"]["data"][0]["x"] != before["data"][0]["x"]


def test_a_costly_miss_lowers_the_cheapest_threshold():
    app = App("/classify?model=logistic&data=gaussians&panel=threshold")

    def cheapest():
        (button,) = [f for f in app.fields if f["label"].startswith("Use the cheapest")]
        return float(button["event"]["set"]["threshold"])

    even = cheapest()
    app.set("cost.miss", "20")
    assert cheapest() < even / 2


def test_the_axes_hold_still_while_a_slider_is_dragged():
    app = App("/classify?data=blobs")
    before = app.charts["main"]["layout"]["xaxis"]["range"]
    app.send({"set": {"data.cluster_std": "5"}, "live": True})
    assert app.charts["main"]["layout"]["xaxis"]["range"] == before
    app.set("data.cluster_std", "5")
    assert app.charts["main"]["layout"]["xaxis"]["range"][0] < before[0]


def test_a_zoom_repaints_the_regions_for_the_part_in_view():
    app = App().set("view.zoom", "0,1,0,0.5")
    (image,) = app.charts["main"]["layout"]["images"]
    assert image["sizex"] == pytest.approx(1, abs=0.01)


def test_settings_survive_a_change_of_model_data_and_page():
    app = App().set("model.n_neighbors", "17").set("data.noise", "0.4")
    app.set("model", "tree").set("data", "xor").open("/regress").open("/classify")
    app.set("model", "knn").set("data", "moons")
    assert (app.query["model.n_neighbors"], app.query["data.noise"]) == ("17", "0.4")


def test_a_real_table_follows_to_the_other_pages():
    app = App().set("data", "penguins")
    assert app.open("/regress").query["data.target"] == "body_mass_g"
    assert app.open("/cluster").query["data"] == "penguins"


def test_text_brings_a_model_that_can_read_it():
    app = App().set("data", "spam")
    assert app.query["model"] == "multinomial-nb"
    assert "k-nearest neighbours can't use this data" in app.alerts


def test_a_slice_says_so_and_moves_with_its_controls():
    app = App("/classify?data=weather&view.plot=slice").set("hold:windy", "true")
    assert app.charts["main"]["layout"]["title"]["text"] == (
        "A slice, at temperature = mild, windy = true. Faded points get another prediction."
    )
    assert app.set("panel", "why").set("place:0", "rainy").text.count("P(no) = 2 / 2 = 1") == 1


def test_the_weather_table_shows_the_published_gains():
    app = App("/classify?data=weather&panel=split")
    assert all(gain in app.text for gain in ("0.9403", "0.2467", "0.1518", "0.04813", "0.02922"))


def test_a_split_of_your_own_is_scored_against_the_best():
    app = App("/classify?data=weather&panel=split").set("view.feature", "2")
    assert "0.1518, against 0.2467" in app.text


def test_pruning_greys_the_cut_branches():
    app = App("/classify?model=tree&model.max_depth=none&panel=prune")
    assert not any(node["isCut"] for node in app.trees[0])
    assert any(node["isCut"] for node in app.set("model.ccp_alpha", "0.1").trees[0])


@pytest.mark.parametrize(
    "link",
    [
        "/classify?model=forest&data=spirals&data.n_samples=3000&data.label_noise=0.3",
        "/cluster?data=spirals&data.n_samples=3000&model.n_clusters=20&model.tol=1e-6",
    ],
)
def test_an_animation_stays_under_two_megabytes_and_ends_on_the_fit(link):
    frames = App(f"{link}&panel=play").frames
    assert len(json.dumps(frames)) <= MAX_BYTES < 2_000_000
    assert [frame["fitted"] for frame in frames] == [False] * (len(frames) - 1) + [True]


def test_a_link_can_ask_a_question_and_show_one_control():
    app = App("/classify?model=tree&show=model.ccp_alpha&question=Why+*this*+<b>")
    sliders = [field["key"] for field in app.fields if field["kind"] == "slider"]
    assert sliders == ["model.ccp_alpha"]
    assert "Why *this* &lt;b&gt;" in app.markup
