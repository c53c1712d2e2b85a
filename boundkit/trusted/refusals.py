"""The two ways in which the checker says no. Neither says that the claim is false."""

from boundkit.errors import InputError


class Unproved(Exception):
    """A step of a proof fails, or none was found. The message says which."""


class OutOfReach(InputError):
    """The theorem holds something that the checker has no rule for. The message names it."""
