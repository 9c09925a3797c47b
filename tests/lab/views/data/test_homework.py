"""A textbook's exercise, typed as it is printed, gives the figures as they are printed."""

import pytest

from tests.lab.app import with_table

SIGNS = "x1\tx2\tclass\n2\t1\t+\n0\t2\t{0}\n3\t3\t+\n1\t4\t{0}"


def on_a_line(xs, classes):
    return "x\tclass\n" + "\n".join(f"{x}\t{label}" for x, label in zip(xs, classes, strict=True))


@pytest.mark.parametrize("minus", ["-", "−", "-1"])
def test_plus_is_the_positive_class(minus):
    app = with_table("classify", SIGNS.format(minus), model="perceptron")
    assert "1 1 +1 0 (2, 1) 1 1 2 −1 3 (2, −1) 0" in app.text


def test_a_rounded_figure_keeps_its_last_zero():
    app = with_table("classify", on_a_line(range(1, 9), "11100100"), model="adaboost")
    assert "x ≤ 3.5, else 0 0.125 0.9730" in app.text


def test_a_stump_that_gives_one_answer_is_written_so():
    app = with_table("classify", on_a_line(range(1, 8), "aaabaaa"), model="adaboost")
    assert "1 always a 0.1429" in app.text


@pytest.mark.parametrize("panel", ["bells", "why"])
def test_the_divisor_of_a_variance_is_plain_to_see(panel):
    app = with_table("classify", on_a_line([1, 2, 10, 11], "0011"), model="gaussian-nb")
    assert "divides by n, not n − 1" in app.set("probe", ["1.8"]).set("panel", panel).text
    assert "divides by n − 1, not n" in app.set("model.ddof", "1").text


def test_a_column_may_share_its_name_with_one_of_its_classes():
    app = with_table("classify", "x\ty\n1\ty\n2\tn\n3\ty\n4\tn")
    assert (app.dataset.target.name, len(app.dataset)) == ("y", 4)
