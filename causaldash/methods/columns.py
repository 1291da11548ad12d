"""The order of ``pair_positions``, for kernels."""

from causaldash.runtime.compiled import inlined


@inlined
def pair_column(source: int, target: int, count: int, target_count: int) -> int:
    """Where a pair stands among those into every series, or into one."""
    if target_count == 1:
        return source - (source > target)
    return source * (count - 1) + target - (target > source)
