"""What the pages share. Importing it sets up the process, so that each change costs less."""

import ctypes
import gc
import platform

import pyarrow
from threadpoolctl import threadpool_limits

# Visitors who reach a new server together all wait here while the first one imports. Libraries
# with circular imports, such as pandas, would deadlock if two threads imported them at once.
import playground_core.io.builtin
import playground_core.lab.views.screens  # noqa: F401
from pages.ui import internals

# The options of glibc's `mallopt`.
_TRIM_ABOVE, _MAP_ABOVE, _MAX_HEAPS = -1, -3, -8

if platform.libc_ver()[0] == "glibc":
    # Each run has a new thread. By default each thread gets its own heap, which is never fully
    # returned, and the system clears fresh pages for every small array.
    for option, value in (_MAX_HEAPS, 2), (_MAP_ABOVE, 2**20), (_TRIM_ABOVE, 8 * 2**20):
        ctypes.CDLL(None).mallopt(option, value)
# Arrow's own allocator keeps the memory that a finished thread used.
pyarrow.set_memory_pool(pyarrow.system_memory_pool())
# On matrices this small, extra BLAS threads only spin, on cores that other visitors need.
threadpool_limits(1)
internals.cache_theme()
# Otherwise a full garbage collection would scan every loaded module while all visitors wait.
gc.freeze()
