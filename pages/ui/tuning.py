"""Settings for the whole process, which cut what a change costs it."""

import ctypes
import gc
import platform

import pyarrow
from threadpoolctl import threadpool_limits

from pages.ui import internals

# The options of glibc's `mallopt`.
_TRIM_ABOVE, _MAP_ABOVE, _MAX_HEAPS = -1, -3, -8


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
    internals.cache_theme()
    # A full collection would walk every loaded module, while all visitors wait.
    gc.freeze()
