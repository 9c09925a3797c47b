"""Settings for the whole process, which cut what a change costs it."""

import ctypes
import gc
import platform
from functools import cache

import pyarrow
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import app_session
from threadpoolctl import threadpool_limits

# The options of glibc's `mallopt`.
_TRIM_ABOVE, _MAP_ABOVE, _MAX_HEAPS = -1, -3, -8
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
    if platform.libc_ver()[0] == "glibc":
        # Each run has a new thread. Left alone, each gets a heap of its own, which it never hands
        # back in full, and the system clears fresh pages for every small array.
        for option, value in (_MAX_HEAPS, 2), (_MAP_ABOVE, 2**20), (_TRIM_ABOVE, 8 * 2**20):
            ctypes.CDLL(None).mallopt(option, value)
    # Arrow's own allocator keeps what a finished thread used, and each run has a new thread.
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    # On matrices this small, BLAS's spare threads only spin, on cores that other visitors need.
    threadpool_limits(1)
    # Streamlit works out the theme again for every run, a sixth of the cost of a repeated change.
    app_session._populate_theme_msg = _copy_theme
    # A full collection would walk every loaded module, while all visitors wait.
    gc.freeze()
