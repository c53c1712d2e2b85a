"""What all pictures share. They are matplotlib figures that need no display and leave no global state."""

import io
import os
import textwrap
from collections.abc import Iterable
from typing import IO

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from boundkit.notation.printing.escape import printable
from boundkit.report.plots.scales import WIDE, is_wide

LINES = ("-", "--", "-.", ":")  # so that lines differ in print without colour
_CHARACTERS_PER_INCH = 11


class Picture(Figure):
    """A notebook shows it without pyplot."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height), layout="constrained")

    def caption(self, title: str, notes: Iterable[str]) -> None:
        """A title above and notes below. A `$` in them stays text."""
        width = int(self.get_figwidth() * _CHARACTERS_PER_INCH)
        if title:
            self.suptitle(textwrap.fill(printable(title), width, max_lines=2), parse_math=False)
        lines = (textwrap.fill(printable(note), width * 5 // 4, max_lines=3) for note in notes)
        self.supxlabel("\n".join(lines), fontsize="small", parse_math=False)

    def savefig(self, fname: str | os.PathLike[str] | IO[bytes] | IO[str], **options) -> None:  # type: ignore[no-untyped-def]
        """With TrueType fonts embedded, since publishers refuse matplotlib's Type 3.

        `PdfPages` embeds its fonts when it closes, so it keeps to the user's own setting.
        """
        with matplotlib.rc_context({} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(fname, **options)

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


def finish(axes: Axes, across: str, up: str, log: bool, whole: bool, wide: float = WIDE) -> None:
    """Labels, scales and the legend. The vertical axis is logarithmic if the lines span the factor `wide`."""
    heights = np.concatenate([np.array(line.get_ydata(), dtype=float) for line in axes.lines])
    axes.set(xlabel=across, xscale="log" if log else "linear")
    axes.set(ylabel=up, yscale="log" if is_wide(heights, wide) else "linear")
    if whole and not log:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
