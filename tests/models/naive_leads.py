"""The scan, one stretch and one draw at a time."""

import numpy as np

from causaldash.models.leads.scan import stretches


def scan(source, target, signs, change=False):
    grid, length = stretches(len(source)), len(source)
    signs = np.hstack(signs.table)[:, : signs.sets]
    flips = signs[(np.arange(length) + -length % 10) % len(signs)].astype(float)
    products, totals = (source * target)[:, None] * flips, np.zeros(signs.shape[1])
    for start, stop, weight in zip(
        grid.edges[grid.starts], grid.edges[grid.stops], grid.weights, strict=True
    ):
        share = np.sum(source[start:stop] ** 2) / np.sum(source**2)
        sums = products[start:stop].sum(axis=0) - (share * products.sum(axis=0) if change else 0)
        variance = (
            np.sum(source[start:stop] ** 2) * np.mean(target[start:stop] ** 2) * (1 - share if change else 1)
        )
        if variance > 1e-9:
            # The small addend keeps the kernel's powers clear of the slow numbers near 0.
            totals += (weight**0.125 * sums**2 / variance / 256 + 1e-4) ** 8
    return totals
