"""How a model works, when to use it, and where it fails."""

import streamlit as st

from pages.ui import writing
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.figures import text


def describe(entry: Entry) -> None:
    about = entry.about
    writing.write(text.title(entry.label), text.paragraph(about.idea))
    st.latex(about.formula)
    writing.write(
        text.title("Use it when"),
        text.paragraph(about.use),
        text.title("Where it fails"),
        text.paragraph(about.fails),
    )
