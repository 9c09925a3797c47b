import gc
import os

# Test workers already fill the cores; BLAS threads on top of them only contend.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    # Otherwise every full collection walks all the loaded libraries.
    gc.freeze()
