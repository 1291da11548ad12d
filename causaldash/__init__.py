"""Who leads whom among price series, when that changed, and whether it is more than chance."""

import lazy_loader

# The names of __init__.pyi load on first use, so that `causaldash --help` does not wait for pandas and numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
