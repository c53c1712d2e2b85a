"""The user's own methods as they are written, since a name alone does not say what was proved."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress

from boundkit.statements.theorem import Theorem


def listings(theorems: Iterable[Theorem]) -> Iterator[tuple[str, str]]:
    """The name and the code of each. Read them early: a class that comes back from a worker has lost its source."""
    for kind in dict.fromkeys(type(each.algorithm) for each in theorems if each.algorithm is not None):
        parts = (getattr(kind, name, None) for name in ("start", "advance", "update"))
        own = [each for each in parts if inspect.isfunction(each) and not each.__module__.startswith("boundkit.")]
        with suppress(OSError):  # it has no source, as in an interactive shell
            if code := "\n".join(textwrap.dedent(inspect.getsource(each)) for each in own):
                yield kind.__name__, code.rstrip()
