"""Where the points of a plot lie, and whether an axis is logarithmic."""

import numpy as np

from boundkit.arithmetic.arrays import FloatArray, IntArray

WIDE = 100  # values that span this factor call for logarithms


def evenly(last: int, count: int) -> IntArray:
    """At most `count` evenly spaced whole numbers, which are positive and end at `last`."""
    return np.unique((last * np.arange(1, count + 1) + count - 1) // count)


def geometrically(first: float, last: float, count: int, whole: bool) -> list[float]:
    """At most `count` numbers from `first` to `last`, evenly spaced on a logarithmic axis."""
    between = np.geomspace(float(first), float(last), count)[1:-1].tolist()
    return sorted({first, *(map(round, between) if whole else between), last})


def is_wide(values: FloatArray, factor: float = WIDE) -> bool:
    finite = values[np.isfinite(values)]
    return bool(finite.size and 0 < finite.min() <= finite.max() / factor)


def is_geometric(places: FloatArray) -> bool:
    """Whether they are spread more evenly on a logarithmic axis than on a linear one."""
    if not is_wide(places := np.unique(places), 10 if len(places) > 2 else WIDE):
        return False
    linear, logarithmic = (np.diff(each).max() / np.ptp(each) for each in (places, np.log(places)))
    return bool(logarithmic <= linear)
