"""What the pages share. Importing it sets up the process, so that each change costs less."""

import ctypes
import os
import platform

from pages.ui import internals

# The options of glibc's `mallopt`.
_TRIM_ABOVE, _MAP_ABOVE, _MAX_HEAPS = -1, -3, -8

if platform.libc_ver()[0] == "glibc":
    # Each run has a new thread. By default each thread gets its own heap, which is never fully
    # returned, and the system clears fresh pages for every small array.
    for option, value in (_MAX_HEAPS, 2), (_MAP_ABOVE, 2**20), (_TRIM_ABOVE, 8 * 2**20):
        ctypes.CDLL(None).mallopt(option, value)
# Arrow's own allocator keeps the memory that a finished thread used.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
internals.cache_theme()
