"""Settings and their stored formats, the cached stages, and the result."""
