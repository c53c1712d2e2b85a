"""Objects that refuse to change. What is derived from a problem is kept, so an edit would leave it stale."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import NoReturn, Self, TypeVar

from boundkit.errors import InputError

T = TypeVar("T")


class Frozen:
    """Its attributes are fixed once its constructor returns, but for those that are `editable`."""

    editable: tuple[str, ...] = ()
    remedy = "Make a new one."

    def __init_subclass__(cls) -> None:
        construct: Callable[..., None] = cls.__init__

        @wraps(construct)
        def construct_and_seal(self: Frozen, *arguments: object, **named: object) -> None:
            construct(self, *arguments, **named)
            if type(self) is cls:
                self.seal()

        type.__setattr__(cls, "__init__", construct_and_seal)

    def seal(self) -> None:
        vars(self)["_sealed"] = True

    def __setattr__(self, name: str, value: object) -> None:
        self._require_open(name)
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        self._require_open(name)
        super().__delattr__(name)

    def _require_open(self, name: str) -> None:
        if "_sealed" in vars(self) and name not in self.editable and hasattr(self, name):
            raise InputError(f"The {name} of a {type(self).__name__} cannot be changed. {self.remedy}")


class FrozenList(list[T]):
    """A list that cannot be changed in place."""

    def _refuse(self, *arguments: object, **named: object) -> NoReturn:
        raise InputError("This list is part of a problem, and cannot be changed. Make a new problem.")

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[type[Self], tuple[list[T]]]:
        return type(self), (list(self),)


class ByArguments(Frozen):
    """Printed and compared by the arguments that rebuild it."""

    def arguments(self) -> Mapping[str, object]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value}' for key, value in self.arguments().items())})"

    def __eq__(self, other: object) -> bool:
        if other is self:
            return True
        return isinstance(other, ByArguments) and type(other) is type(self) and other.arguments() == self.arguments()

    def __hash__(self) -> int:
        return hash(type(self))
