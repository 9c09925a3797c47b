"""Settings for the whole process, which cut what a change costs it."""

from functools import cache

import pyarrow
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import app_session
from threadpoolctl import threadpool_limits

_populate_theme = app_session._populate_theme_msg


@cache
def _theme(section: str) -> CustomThemeConfig:
    theme = CustomThemeConfig()
    _populate_theme(theme, section)
    return theme


def _copy_theme(msg: CustomThemeConfig, section: str = "theme") -> None:
    if _theme(section).ByteSize():
        msg.MergeFrom(_theme(section))


def tune() -> None:
    # Arrow's own allocator keeps what a finished thread used, and each run has a new thread.
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    # On matrices this small, BLAS's spare threads only spin, on cores that other visitors need.
    threadpool_limits(1)
    # Streamlit works out the theme again for every run, a sixth of the cost of a repeated change.
    app_session._populate_theme_msg = _copy_theme
