"""Every model's text starts from nothing: its symbols are defined and its example is right."""

import re

import numpy as np
import pytest

from playground_core.lab.catalogue import ENTRIES, models_for
from playground_core.lab.catalogue.about import About
from playground_core.lab.lessons import find_step
from tests.discovery import modules_in
from tests.experiments import for_entries
from tests.lab.app import App
from tests.lab.catalogue import examples

# Layout, and the signs that are known from school.
LAYOUT = re.compile(r"\\\w+\{aligned\}|\\(t?frac|q?quad|textstyle|sqrt|times|le|ge)(?![a-z])")


def example(name):
    """The numbers of a text's example, from the function of that name in `examples`."""
    (module,) = (module for module in modules_in(examples) if hasattr(module, name))
    return getattr(module, name)()


def symbols_in(latex):
    return set(re.findall(r"\\[a-zA-Z]+|[a-zA-Z]", LAYOUT.sub("", latex).replace(" is ", "")))


def undefined_symbols(about):
    defined = re.findall(r"\$(.+?)\$", " ".join([*about.symbols, *about.notation]))
    return symbols_in(about.formula) - symbols_in(" ".join(defined))


def wrong_numbers(words, calculated):
    """The numbers in the words that are not the calculated ones, rounded as they are written."""
    written = re.findall(r"(?<!\w)−?\d+(?:\.\d+)?", words)
    values = np.concatenate([np.ravel(one) for one in calculated])
    # A whole number claims to be exact.
    places = [len(number.partition(".")[2]) or 4 for number in written]
    return [
        (number, value)
        for number, value, digits in zip(written, values, places, strict=True)
        if float(number.replace("−", "-")) != round(value, digits)
    ]


@for_entries(ENTRIES)
def test_every_symbol_of_the_formula_is_defined(entry):
    assert entry.about.formula
    assert undefined_symbols(entry.about) == set()


@for_entries(ENTRIES)
def test_every_number_of_the_example_is_right(entry):
    name = entry.id.replace("-", "_")
    if entry.task == "regress" and entry.id in models_for("classify"):
        name += "_regress"
    assert wrong_numbers(entry.about.example, example(name)) == []


def test_the_text_of_pca_is_held_to_the_same_rules():
    about = About.load("pca")
    assert undefined_symbols(about) == set()
    assert wrong_numbers(about.example, example("pca")) == []
    assert find_step(about.lesson)
    assert about.example in App("/classify?data=iris&data.components=2&panel=pca-about").text


def test_an_undefined_symbol_and_a_wrong_or_extra_number_are_caught():
    about = About("", formula=r"\sum_i \alpha x_i", symbols=["$x_i$ is a row."])
    assert undefined_symbols(about) == {r"\alpha"}
    assert len(wrong_numbers("0.67, 0.66, −2 and 1", [2 / 3, 2 / 3, 2, 1.2])) == 3
    with pytest.raises(ValueError, match="shorter"):
        wrong_numbers("1 and 2", [1])


@for_entries(ENTRIES)
def test_the_definition_is_one_sentence_and_the_lesson_exists(entry):
    assert entry.about.definition.endswith(".")
    assert ". " not in entry.about.definition
    assert find_step(entry.about.lesson)


def test_a_text_lists_the_terms_that_it_uses_in_any_form():
    assert list(About("It overfits its classes, as a classic does.").terms) == [
        "class",
        "overfitting",
    ]


def test_the_panel_explains_the_model_and_opens_its_lesson():
    app = App("/classify?model=tree&panel=about")
    about = app.fit.entry.about
    for words in about.example, "is the impurity", about.terms["leaf"], about.fails:
        assert words in app.text
    app.press("Lesson: Decision trees, and why they overfit")
    assert app.state.recipe["lesson"] == "decision-tree.1"


def test_a_class_link_offers_no_lesson():
    app = App("/classify?model=tree&panel=about&show=model.max_depth")
    assert not [field for field in app.fields if field["label"].startswith("Lesson:")]
