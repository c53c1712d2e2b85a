"""The rate that a statement announces."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Rate:
    """An order in n, and the choice of parameters that is said to give it. `boundkit.rate` tests that."""

    order: Any
    _: KW_ONLY
    choice: Mapping[str, Any] = field(default_factory=dict, hash=False)
    literal: Mapping[str, Any] = field(default_factory=dict, hash=False)  # the choice with ≍ read as =, if it differs
    bound: Any = None  # the order of the right side, for a statement with no explicit claim
