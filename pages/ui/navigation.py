"""The list of pages, and moving between them."""

import runpy
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

ROOT = Path(__file__).parents[2]
PAGES = ("classify", "regress", "cluster", "compare", "data", "lessons")
_ICON = (ROOT / "pages/ui/frontend/icon.svg").read_text("utf-8")
_READY = "navigation-ready"


def _script(page: str) -> Path:
    return ROOT / "pages" / f"{page}.py"


def navigate() -> Any:
    if _READY not in st.session_state:  # The browser keeps it, and it costs time on every run.
        st.set_page_config("Classical ML Playground", _ICON, "wide")
    st.logo(_ICON)
    st.session_state[_READY] = True
    # Streamlit refuses the default page's own name as a path, so `/` is a hidden page.
    pages = [st.Page(_home, title="Classical ML Playground", default=True, visibility="hidden")]
    pages += [st.Page(_script(page), title=page.capitalize(), url_path=page) for page in PAGES]
    return st.navigation(pages, position="top")


def _home() -> None:
    if went_back():
        # Redirecting now would trap the Back button.
        runpy.run_path(str(_script("classify")))
    else:
        go("classify", st.query_params.to_dict())


def guard() -> None:
    """A new server runs a linked page without app.py. Set up navigation, and start again."""
    if _READY not in st.session_state:
        navigate()
        st.rerun()


def go(page: str, query: dict[str, str] | None = None) -> NoReturn:
    st.switch_page(_script(page), query_params=query)


def went_back() -> bool:
    """Whether the browser's Back or Forward button started this run."""
    return getattr(get_script_run_ctx(), "is_history_navigation", False)
