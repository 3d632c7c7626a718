"""All that imports numba. A job that finds its code in the cache need not load it."""
