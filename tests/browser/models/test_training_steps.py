"""Typed tables give the numbers of the textbooks' examples, on screen and in Practice."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser.user import MAIN
from tests.experiments import typed

PANEL = ".st-key-panel"
CALCULATION = ".pg-training-steps"


def link(task, model, columns, **settings):
    query = {"data": "draw", "data.points": typed(columns)["data.points"].packed, "model": model}
    query |= {key.replace("_", ".", 1): value for key, value in settings.items()}
    return f"/{task}?{urlencode(query)}"


DESCENT = "regress", "gradient-descent", {"x": [1, 2, 3], "y": [1, 2, 3]}


def test_the_worked_numbers_are_on_screen(visit):
    user = visit(link(*DESCENT, model_learning_rate=0.1, model_max_iter=4, panel="play"))
    user.page.get_by_role("slider", name="Frame").press("Home")
    user.settle().press("Step forward")
    user.sees("the gradient is (−9.333, −4), so w = 0.9333 and b = 0.4", CALCULATION)
    expect(user.page.locator(f"{CALCULATION} .katex").first).to_be_visible()
    assert user.query["view.step"] == "1"
    first = user.page.url.removeprefix(user.server.url)
    user.press("Play").page.wait_for_selector(CALCULATION, state="hidden")
    user.press("Pause").follow(first).sees("Step 1:", ".pg-player").sees("Step 1:", CALCULATION)

    line = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    user.follow(link("regress", "linear", line, panel="play"))
    for numbers in "XᵀX = [[5, 15], [15, 55]]", "Xᵀy = (20, 66)", "b = 2.2 and w = 0.6":
        user.sees(numbers, CALCULATION)
    user.follow(link("regress", "linear", line, panel="inference"))
    for numbers in "0.9381", "= 0.2828", "= 2.121", "p = 0.1240":
        user.sees(numbers, PANEL)

    hours = {"x": [1, 2, 10, 11], "class": [0, 0, 1, 1]}
    user.follow(
        link("classify", "logistic", hours, weights="intercept,-4,x,0.5", probe=10, panel="why")
    )
    user.sees("P(1) = 0.7311", PANEL)
    expect(user.page.locator(MAIN).locator(".textpoint, .annotation").first).to_have_text("8")

    day = "data.x=outlook&data.y=temperature&data.extra=humidity,windy&slice=humidity,high"
    user.follow(
        f"/classify?data=weather&model=categorical-nb&model.alpha=0&panel=why&probe=sunny,cool&{day}"
    )
    user.page.locator(PANEL).get_by_role("combobox", name="windy").select_option("true")
    for numbers in "9/14 × 2/9 ×", "= 0.005291", "= 0.02057", "ln(9/14)", "79.5%":
        user.sees(numbers, PANEL)

    start = {"model_n_clusters": 2, "model_init": "labels", "model_labels": "1,2,1,2"}
    user.follow(
        link("cluster", "kmeans", {"x": [0, 1, 10, 11]}, **start, panel="play", view_step=0)
    )
    user.sees("The centroids move to 5 and 6.", CALCULATION).press("Step forward").press(
        "Step forward"
    )
    user.sees("The centroids move to 0.5 and 10.5.", CALCULATION).sees("0.8997", ".pg-scores")


def test_practice_catches_a_wrong_step_and_names_the_common_mistake(visit):
    user = visit(link(*DESCENT, model_learning_rate=0.1, panel="practice"))
    user.type("MSE", "4.67")
    slope = user.page.get_by_role("textbox", name="∂MSE/∂w")
    expect(slope).to_be_focused()
    slope.fill("-4.667")
    user.press("Check").sees("That is what you get from ½ MSE", PANEL)
    expect(slope).to_have_attribute("aria-invalid", "true")
    user.press("Hint").sees("Hint: ∂MSE/∂w = 2 / 3 ×", PANEL)
    expect(user.page.locator("body")).not_to_contain_text("9.333")
    slope.fill("-9.33")
    user.press("Check").sees("2 right", PANEL)
    sheet = user.unfold("Print a worksheet").download("My answers")
    assert b"-9.33 [right, with a hint]" in sheet


def test_a_box_keeps_what_it_refused_and_then_reads_a_fraction(visit):
    user = visit(link(*DESCENT, model_learning_rate=0.1, panel="why", probe=2))
    user.unfold("Starting weights")
    for where, typo, text, shown in (
        ('[data-key="model.learning_rate"] .value', "1/2o", "1/20", "0.05"),
        ('[data-key="start:x"] input', "3.14×10^", "3.14×10^-2", "0.0314"),
        (f"{PANEL} .field.text input", "half", "1/2", "1/2"),
    ):
        box = user.page.locator(where)
        box.fill(typo)
        box.press("Enter")
        user.settle().sees(f"not “{typo}”")
        expect(box).to_have_value(typo)
        expect(box).to_have_attribute("aria-invalid", "true")
        box.fill(text)
        box.press("Enter")
        user.settle()
        expect(box).to_have_value(shown)
        expect(box).to_have_attribute("aria-invalid", "false")
