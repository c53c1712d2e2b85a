"""What all pictures share. They are matplotlib figures that need no display and leave no global state."""

import io
import textwrap
from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from boundkit.notation.printing.escape import printable

_CHARACTERS_PER_INCH = 11


class Picture(Figure):
    """A notebook shows it without pyplot."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height), layout="constrained")

    def caption(self, title: str, notes: Iterable[str]) -> None:
        """A title above and notes below. A `$` in them stays text."""
        width = int(self.get_figwidth() * _CHARACTERS_PER_INCH)
        self.suptitle(textwrap.fill(printable(title), width, max_lines=2), parse_math=False)
        lines = (textwrap.fill(printable(note), width * 5 // 4, max_lines=3) for note in notes)
        self.supxlabel("\n".join(lines), fontsize="small", parse_math=False)

    def png(self) -> bytes:
        drawn = io.BytesIO()
        self.savefig(drawn, format="png", dpi=100, metadata={"Software": None})
        return drawn.getvalue()

    _repr_png_ = png


def banded(
    axes: Axes, x: ArrayLike, middle: ArrayLike, low: ArrayLike, high: ArrayLike, label: str, style: str = "-"
) -> None:
    """A line in a band of its colour."""
    (line,) = axes.plot(x, middle, style, label=label)
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.18, linewidth=0)
