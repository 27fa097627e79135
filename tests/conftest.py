import os

# Before NumPy loads: the tests run in parallel processes, and must not depend on a local mirror.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.pop("RBFGROW_DATA_MIRROR", None)

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")
