"""How a model works, when to use it, and where it fails."""

from itertools import chain

from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.figures import text
from playground_core.lab.views.blocks import Blocks, Formula


def describe(entry: Entry) -> Blocks:
    about = entry.about
    yield text.stack(text.title(entry.label), text.paragraph(about.idea))
    if about.formula:
        yield Formula(about.formula)
    advice = {"Use it when": about.use, "Where it fails": about.fails}
    parts = [(text.title(title), text.paragraph(words)) for title, words in advice.items() if words]
    yield text.stack(*chain.from_iterable(parts))
