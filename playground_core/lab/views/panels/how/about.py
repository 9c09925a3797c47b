"""How a model works, when to use it, and where it fails."""

from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.figures import text
from playground_core.lab.views.blocks import Blocks, Formula


def describe(entry: Entry) -> Blocks:
    about = entry.about
    yield text.stack(text.title(entry.label), text.paragraph(about.idea))
    yield Formula(about.formula)
    yield text.stack(
        text.title("Use it when"),
        text.paragraph(about.use),
        text.title("Where it fails"),
        text.paragraph(about.fails),
    )
