"""Running chapters: kernels, the cache, the nbval bridge and mutation."""
