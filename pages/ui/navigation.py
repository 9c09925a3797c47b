"""The list of pages."""

from pathlib import Path
from typing import Any

import streamlit as st

from pages.ui import page
from playground_core.lab.state.state import PAGES

ROOT = Path(__file__).parents[2]
_ICON = (ROOT / "pages/ui/frontend/icon.svg").read_text("utf-8")
_READY = "navigation-ready"


def _script(name: str) -> Path:
    return ROOT / "pages" / f"{name}.py"


def navigate() -> Any:
    if _READY not in st.session_state:  # Setting it on every run would only cost time.
        st.set_page_config("Classical ML Playground", _ICON, "wide")
    st.logo(_ICON)
    st.session_state[_READY] = True
    # Streamlit refuses the default page's own name as a path, so `/` is a hidden page.
    pages = [st.Page(_home, title="Classical ML Playground", default=True, visibility="hidden")]
    pages += [st.Page(_script(name), title=name.capitalize(), url_path=name) for name in PAGES]
    return st.navigation(pages, position="top")


def _home() -> None:
    page.show("")


def show(name: str) -> None:
    if _READY not in st.session_state:
        # A new server runs a linked page without app.py. Set up navigation, and start again.
        navigate()
        st.rerun()
    page.show(name)
