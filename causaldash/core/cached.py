"""``functools.cached_property`` as Python 3.12 has it.

In 3.11 all instances share one lock, so one user's slow value would hold up that value for every user.
"""

import functools
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    def cached_property(compute: Any) -> Any:
        made = functools.cached_property(compute)
        made.lock = nullcontext()
        return made
