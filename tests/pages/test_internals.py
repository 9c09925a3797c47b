"""One test for each of Streamlit's Python internals that `pages/ui/internals.py` relies on."""

import inspect
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import Runtime, app_session
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.scriptrunner_utils.script_requests import RerunData, ScriptRequests
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from pages.ui import bundle, internals


@pytest.fixture
def run_with(monkeypatch):
    """Imitates a run whose context has these fields, which the real context must have too."""

    def imitate(**fields):
        assert fields.keys() <= inspect.signature(ScriptRunContext).parameters.keys()
        monkeypatch.setattr(internals, "get_script_run_ctx", lambda: SimpleNamespace(**fields))

    return imitate


def test_each_run_gets_its_theme_from_populate_theme_msg():
    assert "_populate_theme_msg(" in inspect.getsource(app_session.AppSession)
    assert app_session._populate_theme_msg.__module__ == internals.__name__
    theme = CustomThemeConfig()
    app_session._populate_theme_msg(theme, "theme.dark")
    assert theme.primary_color == st.get_option("theme.dark.primaryColor") == "#6379f2"


def test_script_requests_state_shows_a_waiting_rerun(run_with):
    run_with(script_requests=(requests := ScriptRequests()))
    assert not internals.is_rerun_waiting()
    requests.request_rerun(RerunData())
    assert internals.is_rerun_waiting()


def test_uploaded_file_mgr_releases_a_file(run_with):
    manager = MemoryUploadedFileManager("/upload")
    for id in "old", "new":
        manager.add_file("session", UploadedFileRec(id, "table.csv", "text/csv", b"1"))
    run_with(uploaded_file_mgr=manager, session_id="session")
    internals.release_upload("old")
    assert [file.file_id for file in manager.get_files("session", ["old", "new"])] == ["new"]


def test_runtime_is_active_session_says_who_is_connected(run_with, monkeypatch):
    runtime, connected = object.__new__(Runtime), {"session"}
    runtime._session_mgr = SimpleNamespace(is_active_session=connected.__contains__)
    monkeypatch.setattr(Runtime, "_instance", runtime)
    run_with(session_id="session")
    is_connected = internals.connection_check()
    assert is_connected()
    connected.clear()
    assert not is_connected()


def test_katex_is_among_the_static_files():
    assert "renderToString" in (
        Path(st.__file__).parent / "static" / internals.katex_url()
    ).read_text("utf-8")


def test_no_other_frontend_file_uses_the_internals():
    internal = re.compile(
        r"data-(test|stale|collapsed)|_streamlit|_stcore|popstate|[hH]istory\.\w|role\W+dialog"
    )
    files = [*bundle.FRONTEND.rglob("*.js"), *bundle.FRONTEND.rglob("*.css")]
    found = {file.name for file in files if internal.search(file.read_text("utf-8"))}
    assert found == {"internals.js", "internals.css"}
