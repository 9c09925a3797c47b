"""Everything in Python that relies on undocumented parts of Streamlit.

`frontend/internals.js` and `frontend/styles/internals.css` do the same for the browser. Each use
has a test in a `test_internals.py`, which shows what an upgrade of Streamlit has broken.
"""

import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import Runtime, app_session
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequestType

# `declare_component` calls `inspect.getmodule`, which fails if two threads call it at once.
_declaring = threading.Lock()


def cache_theme() -> None:
    """Build the theme once. Rebuilding it for every run is a sixth of a repeated change's cost."""
    populate = app_session._populate_theme_msg

    @cache
    def built(section: str) -> CustomThemeConfig:
        theme = CustomThemeConfig()
        populate(theme, section)
        return theme

    def copy(msg: CustomThemeConfig, section: str = "theme") -> None:
        if built(section).ByteSize():
            msg.MergeFrom(built(section))

    app_session._populate_theme_msg = copy


def is_rerun_waiting() -> bool:
    """Whether the browser has asked for a newer run. Streamlit never interrupts a fragment."""
    context: Any = get_script_run_ctx()
    return context.script_requests._state is ScriptRequestType.RERUN


def release_upload(file_id: str) -> None:
    """Drop Streamlit's copy of an upload, which it would keep until the visitor leaves."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file_id)


def connection_check() -> Callable[[], bool]:
    """A function that says whether the current visitor is connected. Any thread may call it."""
    context: Any = get_script_run_ctx()
    return partial(Runtime.instance().is_active_session, context.session_id)


def server_id() -> int:
    """Identifies the running server. A folder must be served again for each new one."""
    return id(Runtime.instance())


def serve_folder(name: str, folder: Path) -> str:
    """Make the server offer a folder's files, and return the folder's relative URL."""
    with _declaring:
        return f"component/{declare_component(name, path=folder).name}"


def katex_url() -> str:
    """The relative URL of Streamlit's own KaTeX, whose file name changes with each release."""
    static = Path(st.__file__).parent / "static"
    return next(static.glob("static/js/katex.*.js")).relative_to(static).as_posix()
