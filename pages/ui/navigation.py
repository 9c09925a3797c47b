"""The list of pages."""

import gc
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import streamlit as st
from threadpoolctl import threadpool_limits

from pages.ui import components

ROOT = Path(__file__).parents[2]
_ICON = (ROOT / "pages/ui/frontend/icon.svg").read_text("utf-8")
_READY = "navigation-ready"


def _script(name: str) -> Path:
    return ROOT / "pages" / f"{name}.py"


@cache
def _page() -> ModuleType:
    """The module that draws a page. On a new server, loading it loads the whole playground."""
    # Garbage collection would scan every loaded module again and again, while all visitors wait.
    gc.disable()
    from pages.ui import page

    gc.freeze()
    gc.enable()
    # On matrices this small, extra BLAS threads only spin, on cores that other visitors need.
    threadpool_limits(1)
    return page


def navigate() -> Any:
    # This comes first, so that the browser loads Plotly while a new server loads the playground.
    components.library()
    if _READY not in st.session_state:  # Setting it on every run would only cost time.
        st.set_page_config("Classical ML Playground", _ICON, "wide")
    st.logo(_ICON)
    st.session_state[_READY] = True
    # Streamlit refuses the default page's own name as a path, so `/` is a hidden page.
    pages = [st.Page(_home, title="Classical ML Playground", default=True, visibility="hidden")]
    pages += [
        st.Page(_script(name), title=name.capitalize(), url_path=name) for name in _page().PAGES
    ]
    return st.navigation(pages, position="top")


def _home() -> None:
    _page().show("")


def show(name: str) -> None:
    if _READY not in st.session_state:
        # A new server runs a linked page without app.py. Set up navigation, and start again.
        navigate()
        st.rerun()
    _page().show(name)
