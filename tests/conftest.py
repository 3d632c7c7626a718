import os

# Before NumPy loads: the two test processes have a core each.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

