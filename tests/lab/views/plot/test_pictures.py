"""What is shown together describes one model, and can be read."""

import colorsys

import numpy as np
import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.experiment.dataset.colours import NAMED_HUES, palette_places
from playground_core.lab.figures.palette import rgb, style
from playground_core.lab.state import events
from playground_core.lab.views.blocks import Chart
from tests.lab.app import App
from tests.lab.views.test_catalogue import each_entry, opened


def marks(app):
    return [trace for trace in app.charts["main"]["data"] if trace.get("meta") == "marks"]


def assert_shaded_all_over(images, layout):
    for image in images:
        (left, right), (bottom, top) = layout["xaxis"]["range"], layout["yaxis"]["range"]
        assert image["x"] <= left < right <= image["x"] + image["sizex"]
        assert image["y"] - image["sizey"] <= bottom < top <= image["y"]


@each_entry
def test_the_shading_fills_the_view_through_a_zoom_an_animation_and_a_change_of_page(entry):
    app = opened(entry).set("view.zoom", "0,1,0,1").set("panel", "play")
    for change in (
        lambda: app.open("/lessons").open(f"/{entry.task}"),
        lambda: app.press("Reset zoom"),
    ):
        layout = change().charts["main"]["layout"]
        assert layout["images"] or entry.task == "regress"
        assert_shaded_all_over(layout["images"], layout)
        for frame in app.frames:
            assert_shaded_all_over(frame["charts"]["main"]["images"], layout)
        assert sum(frame["fitted"] for frame in app.frames) == 1


@each_entry
def test_the_plot_to_export_has_the_clicked_point_and_its_evidence(entry):
    app = opened(entry).point("probe", 1, 1)
    explained = marks(app)
    assert explained[-1]["marker"]["symbol"] == "star-dot"
    assert marks(app.set("panel", "share")) == explained
    assert marks(app.set("panel", "about").set("panel", "share")) == explained


@pytest.mark.parametrize(
    "link", ["model=tree&view.node=2", "model=forest&model.n_estimators=5&view.doubt=true"]
)
def test_the_plot_to_export_is_the_one_that_was_in_view(link):
    app = App(f"/classify?{link}")
    before = app.charts["main"]
    assert before != App(f"/classify?{link.rpartition('&')[0]}").charts["main"]
    assert app.set("panel", "share").charts["main"] == before


@pytest.mark.parametrize(
    "model", [e.id for e in ENTRIES if e.grouping and not e.grouping.is_of_rows]
)
@pytest.mark.parametrize("columns", ["data.extra=island", "data.y=island"])
def test_centres_are_drawn_with_a_category_in_use(model, columns):
    app = App(f"/cluster?data=penguins&model={model}&prep.scaling=z-score&{columns}")
    app.set("view.plot", "slice")
    centres = app.traces().get("centroid") or app.traces()["mean"]
    for label, place in enumerate(zip(centres["x"], centres["y"], strict=True)):
        for at, drawn in zip(app.dataset.axes, place, strict=True):
            column = app.dataset.features[at]
            own = column.values[app.fit.model.labels_ == label]
            wanted = own.mean() if column.is_number else np.bincount(own.astype(int)).argmax()
            assert drawn == pytest.approx(wanted, rel=0.01)


def test_the_map_of_disagreement_names_both_models_for_its_slide():
    (chart,) = App("/compare?m1=logistic&m2=knn&panel=disagreement").of_kind(Chart)
    assert chart.summary.startswith("Logistic regression (solid) against k-nearest neighbours")


def test_many_clusters_take_one_entry_in_the_legend():
    app = App("/cluster?model=dbscan&model.eps=0.15&model.min_samples=2")
    keyed = [trace["name"] for trace in app.charts["main"]["data"] if trace["showlegend"]]
    assert int(app.scores["Clusters"]) > 20
    assert f"{app.scores['Clusters']} clusters (styles repeat)" in keyed
    assert len(keyed) <= 3


def test_a_slice_with_many_fixed_features_counts_those_that_it_does_not_name():
    label = App("/classify?data.noise_columns=20").charts["main"]["layout"]["title"]["text"]
    assert (label.count("="), "and 17 more." in label) == (3, True)


@pytest.mark.parametrize("word", NAMED_HUES)
def test_a_colour_word_has_its_hue(word):
    (hue, saturation, _), (wanted, vivid, _) = (
        colorsys.rgb_to_hsv(*rgb(colour)) for colour in (style(NAMED_HUES[word]).colour, word)
    )
    assert abs((hue - wanted + 0.5) % 1 - 0.5) < 0.13 if vivid else saturation < 0.3


def test_a_class_named_for_a_colour_has_it_everywhere():
    assert palette_places(["Bored", "dark red", "Red", "blue-green", "BLUE"]) == [1, 6, 2, 3, 0]
    rows = "".join(f"{at}.5,{at % 7},{'Red' if at > 20 else 'White'}\n" for at in range(40))
    app = App("/classify?model=tree").upload("wine.csv", f"acid,sugar,kind\n{rows}")
    red = style(NAMED_HUES["red"]).colour
    assert app.traces()["Red"]["marker"]["color"] == red
    assert [box["colour"] for box in app.trees[0] if "Red" in box["headline"][0]] == [red]
    brushes = app.set("own.tool", "draw").field("own.brush")["options"]
    assert [look["colour"] for _, name, look in brushes if name == "Red"] == [red]
    assert f"color:{red}" in app.set("panel", "confusion").markup
    shown = dict.fromkeys(app.panels(), app.scores["Training accuracy"])
    assert {score for panel, score in shown.items() if panel != "practice"} == {"100.0%"}


def test_the_lesson_on_dimensions_shows_the_farthest_row():
    app = App("/lessons").do(events.OpenLesson(value="dimensions.2"))
    for columns, times in ("0", "47"), ("50", "1.8"):
        assert (
            f"is {times} times as far as the nearest" in app.set("data.noise_columns", columns).text
        )


@pytest.mark.parametrize("data", ["moons", "doses", "spam"])
def test_the_decision_boundary_is_named_unless_it_is_hidden(data):
    app = App(f"/classify?model=logistic&data={data}")
    assert app.traces()["decision boundary"]["showlegend"]
    assert "decision boundary" in app.of_kind(Chart)[0].summary
    hidden = App(f"/classify?model=logistic&data={data}&hide=boundary")
    assert "decision boundary" not in repr(hidden.of_kind(Chart))


def test_a_link_chooses_the_axes_of_the_contours():
    app = App("/regress?data=collinear&panel=contours&view.across=intercept&view.up=0")
    layout = app.charts["contours"]["layout"]
    assert layout["xaxis"]["title"]["text"] == "intercept"
    assert app.dataset.features[0].name in layout["yaxis"]["title"]["text"]
