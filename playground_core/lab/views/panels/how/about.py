"""How a model works: the idea, the formula and an example, with the rest folded away."""

from playground_core.decomposition.pca import PCA, principal_components
from playground_core.lab.catalogue.about import About
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.lab.figures.diagrams.listing import listing
from playground_core.lab.lessons import find_step
from playground_core.lab.state import events
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Formula, form
from playground_core.lab.views.context import FitContext


def describe(recipe: Recipe) -> Blocks:
    return _explain(recipe.entry.label, recipe.entry.about, recipe)


def pca_panel(context: FitContext) -> Blocks:
    yield from _explain("Principal component analysis", About.load("pca"), context.recipe)
    listings = listing(principal_components), listing(PCA.transform)
    code = text.tag("div", *listings, class_="pg-code", tabindex="0")
    yield text.stack(text.title("The code"), code)


def _explain(title: str, about: About, recipe: Recipe) -> Blocks:
    yield text.stack(text.title(title), text.paragraph(about.idea))
    if about.formula:
        yield Formula(about.formula)
    symbols = [text.calculation(text.with_maths(sentence)) for sentence in about.symbols]
    yield text.stack(*symbols, *_section("A small example", about.example))
    # A lesson would replace the class link, or the other lesson, that is open.
    if recipe["show"] is None and (found := find_step(about.lesson)):
        opening = events.OpenLesson(value=about.lesson)
        yield form(forms.row(forms.button(f"Lesson: {found[0].title}", opening)))
    terms = [
        text.calculation(text.tag("b", f"{term}: "), meaning)
        for term, meaning in about.terms.items()
    ]
    notation = [text.calculation(text.with_maths(sentence)) for sentence in about.notation]
    advice = [*_section("Use it when", about.use), *_section("Where it fails", about.fails)]
    folds = {"Terms and notation": [*terms, *notation], "When to use it, and when not": advice}
    yield text.stack(
        *(text.details(label, text.stack(*parts)) for label, parts in folds.items() if parts)
    )


def _section(title: str, words: str) -> list[text.Html]:
    return [text.title(title), text.paragraph(words)] if words else []
