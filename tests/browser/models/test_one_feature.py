PANEL = ".st-key-panel"


def type_column(user, name, cells):
    user.page.get_by_role("textbox", name=f"{name}, row 1", exact=True).click()
    for cell in cells.split():
        user.page.keyboard.type(f"{cell}\n")
    return user.settle()


def test_one_typed_feature_is_classified_and_then_scored_as_given_answers(visit):
    user = visit("/data?task=classify&data=draw&model=gaussian-nb")
    type_column(user, "x₁", "1 2 10 11")
    type_column(user, "class", "0 0 1 1")
    user.press("Open in Classify").arrive("Classify").click(8, 0.5).sees("prior", PANEL)
    assert abs(float(user.query["probe"]) - 8) < 0.1
    user.type("x₁", "1.8").sees("−1.0989", PANEL).sees("−152.30", PANEL)

    user.go_to("Data")
    type_column(user, "x₁", "0.9 0.7 0.7 0.4 0.3 0.1")
    type_column(user, "class", "1 1 0 1 0 0")
    user.pick("Evaluate predictions").sees("(7 + 0.5 × 1) / (3 × 3) = 0.8333", PANEL)
    user.type("Threshold", "0.4").sees("precision = 3 / (3 + 1) = 0.75", PANEL)
    user.back().sees("precision = 2 / (2 + 1) = 0.6667", PANEL)
