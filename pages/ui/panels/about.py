"""How a model works, when to use it, and where it fails."""

import streamlit as st

from pages.ui import text
from playground_core.catalogue.entry import Entry


def describe(entry: Entry) -> None:
    about = entry.about
    text.write(text.title(entry.label), text.paragraph(about.idea))
    st.latex(about.formula)
    text.write(
        text.title("Use it when"),
        text.paragraph(about.use),
        text.title("Where it fails"),
        text.paragraph(about.fails),
    )
