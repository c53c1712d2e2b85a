"""The errors that boundkit raises on purpose."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the remedy."""


class ConditionError(InputError):
    """An assumption, a condition or a parameter's domain is not met."""


class LimitError(InputError):
    """The request is past one of the limits in `boundkit.limits`."""


class NotExact(InputError):
    """A user's `Algorithm` cannot run on exact numbers, though it may be sampled."""


class StepError(InputError):
    """The method divides by zero, or has no value, at some step. The verdict is then inconclusive."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name[:100], names, n=1, cutoff=0.5)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(names) or 'none'}."
    return InputError(f"Unknown {kind} {name[:100]!r}. {hint}")
