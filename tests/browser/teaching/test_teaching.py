import io
from xml.etree import ElementTree

from PIL import Image
from playwright.sync_api import expect


def test_a_lecturer_sends_a_drawn_overfitted_tree_with_one_slider_and_a_question(
    visit, cold_server
):
    first, cold = cold_server(prefix="class/ml"), cold_server(prefix="class/ml")
    lecturer = visit("/classify?model=tree", first).choose("Table", "Drawn or typed")
    lecturer.drag((1, 4), (11, 5)).drag((1, 2), (11, 4.5)).pick("B").drag((1, 5), (11, 5))
    lecturer.type("Test size", "0.3").type("Max depth", "unlimited").pick("Ask why").pick("Prune")
    picture = lecturer.picture
    lecturer.pick("Share").unfold("For a class").type("Question", "How far *should* we prune?")
    lecturer.unfold("Show only").page.get_by_role("checkbox", name="Prune: α").check()
    lecturer.settle().page.get_by_role("button", name="Copy link").click()
    link = lecturer.sees("Copied").page.evaluate("navigator.clipboard.readText()")
    assert link.startswith(f"{first.url}/classify?v=3&")

    student = visit(link.replace(first.url, cold.url), cold).sees("How far *should* we prune?")
    assert student.picture == picture
    expect(student.page.get_by_role("slider")).to_have_count(1)
    assert student.type("Prune: α", "0.1").sees("lowest validation error").picture != picture


def test_the_plot_and_the_tree_are_exported(visit):
    user = visit("/classify?model=tree", color_scheme="dark")
    user.page.wait_for_selector("#node-0")
    assert "210 rows" in "".join(ElementTree.fromstring(user.save("Tree: SVG")).itertext())
    assert user.download("Whole tree as DOT").startswith(b"digraph")
    slide = Image.open(io.BytesIO(user.save("Plot: PNG"))).convert("RGB")
    assert (slide.size, slide.getpixel((2, 2))) == ((1920, 1080), (255, 255, 255))
    assert len(slide.getcolors(10**6)) > 100
    assert "test row" in "".join(ElementTree.fromstring(user.save("Plot: SVG")).itertext())


def test_a_saved_experiment_opens_for_another_visitor(visit):
    sender = visit("/cluster?data=moons&model=dbscan&model.eps=0.15").pick("Share")
    receiver = visit("/classify").upload(
        "experiment.json", sender.download("Save experiment").decode()
    )
    assert receiver.arrive("Cluster").picture == sender.picture


def test_three_models_are_compared_with_and_without_scaling_and_exported(visit):
    user = visit("/classify").pick("Salary").go_to("Compare")
    knn = user.page.get_by_role("row", name="k-nearest")
    unscaled = knn.inner_text()
    user.choose("Scaling", "Z-score")
    assert float(knn.inner_text().split("\t")[1][:4]) > float(unscaled.split("\t")[1][:4]) + 15
    assert Image.open(io.BytesIO(user.download("Slide as PNG"))).size == (1920, 1080)


def test_a_lesson_can_be_opened_answered_and_left(visit):
    user = visit("/lessons")
    user.page.get_by_role("button", name="k-nearest neighbours").click()
    user.arrive("Classify").sees("step 1 of")
    answer = user.page.locator("details[id^=answer] p")
    expect(answer).to_be_hidden()
    user.unfold("Show the answer")
    expect(answer).to_be_visible()
    user.press("Next").sees("step 2 of")
    expect(answer).to_be_hidden()
    picture = user.picture
    assert user.press("Leave").sees("More data settings").picture == picture
