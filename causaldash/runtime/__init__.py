"""Compiling kernels, threads and cluster, the cache, limits and locations."""
