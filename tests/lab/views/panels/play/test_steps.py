"""Under Play, the calculation is that of the frame on screen."""

from playground_core.lab.views.blocks import Player
from tests.lab.app import App

DESCENT = "/regress?model=gradient-descent&model.max_iter=9&data.n_samples=20&panel=play"


def resting(app):
    (player,) = app.of_kind(Player)
    return player.frames[player.at]


def test_the_links_step_chooses_the_frame_and_its_calculation():
    app = App(f"{DESCENT}&view.step=2")
    assert resting(app)["caption"].startswith("Step 2:")
    assert "Step 2: the gradient is" in app.text
    assert "This is the start" in app.set("view.step", "0").text
    assert resting(app.set("view.step", "nonsense"))["fitted"]
    assert "Step 9: the gradient is" in app.text


def test_a_new_fit_returns_the_animation_to_the_fit():
    app = App(f"{DESCENT}&view.step=2").set("model.max_iter", "5")
    assert "view.step" not in app.query
    assert "Step 5: the gradient is" in app.text


def test_varying_a_setting_shows_the_calculation_of_its_frames_own_fit():
    app = App("/regress?model=ridge&model.alpha=2&data.n_samples=20&panel=play")
    assert "Given: α = 2." in app.text
    step = app.frames[-1]["step"]
    assert f"Given: α = {step}." in app.set("view.step", step).text


def test_with_no_plot_the_steps_are_a_menu():
    app = App("/classify?data=spam&model=logistic&prep.max_features=20&panel=play")
    assert "Step 2 starts from" in app.set("view.step", "2").text
    assert "becomes a column" in app.set("view.sums", "table").text


def test_each_frame_of_cross_entropy_marks_its_rows_on_the_two_losses():
    app = App("/classify?model=logistic&data.n_samples=20&panel=play")
    assert len(app.traces("two-losses")) == 2
    entropy, squared = app.frames[0]["charts"]["two-losses"]["over"]
    assert ({round(y, 2) for y in entropy["y"]}, set(squared["y"])) == ({0.69}, {0.25})


def test_why_takes_every_feature():
    app = App("/classify?data=weather&model=categorical-nb&model.alpha=0&panel=why")
    values = {"outlook": "sunny", "temperature": "cool", "humidity": "high", "windy": "true"}
    for name, value in values.items():
        keys = [f["key"] for f in app.fields if f["label"] == name]
        app.set(next(key for key in keys if key.startswith(("place:", "held:"))), value)
    assert "9/14 × " in app.text
    assert app.text.index("= 0.005291") < app.text.index("logarithms")
