"""The rate that a statement announces."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from boundkit.notation.parameters import Formula
from boundkit.notation.parsing import Typed


@dataclass(frozen=True)
class Rate:
    """An order in n, and the choice of parameters that is said to give it. `boundkit.rate` tests that."""

    order: Formula
    _: KW_ONLY
    choice: Mapping[str, Typed] = field(default_factory=dict, hash=False)
    literal: Mapping[str, Typed] = field(default_factory=dict, hash=False)  # the choice with ≍ read as =, if it differs
    bound: Formula | None = None  # the order of the right side, for a statement with no explicit claim
