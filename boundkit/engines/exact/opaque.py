"""The exact steps of a `bk.Algorithm`. Every number that its code is handed is guarded."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
from flint import fmpq
from flint.utils.flint_exceptions import DomainError

from boundkit.arithmetic.arrays import ExactArray
from boundkit.arithmetic.exact import Exact, Number, rational, smaller
from boundkit.arithmetic.guarded import Guarded, unguarded
from boundkit.binding.instance import Instance
from boundkit.binding.procedure import Opaque
from boundkit.engines.exact.steps import Choice, Lane, Options, Positions, Step, coin, kind_of, uniform
from boundkit.errors import InputError, NotExact, StepError
from boundkit.methods.draws import Chance, Draw, Example
from boundkit.notation.parameters import decimals
from boundkit.problems import objective


class _Sample:
    """The `f` of `start` and `update`."""

    def __init__(self, lane: Lane, d: int) -> None:
        self._lane, self._d, self.n = lane, d, _count(lane.n)

    def gradient(self, w: ExactArray, i: Guarded | int | None) -> ExactArray:
        lane = self._lane
        if np.shape(w) != (self._d,):
            raise IndexError("a gradient is taken at a point that does not have d coordinates")
        point = lane.note(_unguard(w))
        if i is None:
            return _guard(objective.mean_gradient(lane.data, lane.weights, point))
        if not 0 <= (position := operator.index(i)) < len(lane.rows):
            raise IndexError(f"the position {position} is out of bounds")
        objective.add_gradient(lane.data, point, lane.rows[position], 1, gradient := point * lane.data.ridge)
        return _guard(gradient)


class OpaqueStepper:
    def __init__(self, instance: Instance, procedure: Opaque, evaluate: Exact) -> None:
        self._algorithm, self.rows, self._evaluate = procedure.algorithm, procedure.rows, evaluate
        self._plain_sizes, self._d, self._is_exact = instance.sizes, instance.problem.d, not procedure.makes_own_draws
        fields = self._algorithm.arguments
        self._step = fields.pop("step")
        self._fields = {name: evaluate(formula) for name, formula in fields.items()}
        sizes = {"n": fmpq(instance.n), "d": fmpq(self._d), **self._fields}
        self._sizes = {name: Guarded(value, counts=True) for name, value in sizes.items()}

    def start(self, lane: Lane, state: ExactArray) -> None:
        with self._blamed("its start"):
            self._algorithm.start(_Sample(lane, self._d), guarded := _guard(state))  # type: ignore[arg-type]
            state[:] = _unguard(guarded)

    def step(self, time: int, positions: Positions) -> Step:
        with self._blamed(f"step {time + 1}"):
            if not self._is_exact:
                raise TypeError("it uses a random module, where it should use `draws`")
            draws = self._algorithm.draws(self._sizes, _count(time))  # type: ignore[arg-type]
            options = [_options(each, positions) for each in draws]
        size = self._evaluate.at({"j": time + 1}, self._step)
        kind = kind_of([size], options)
        return Step(
            options, partial(self._take, time, size), kind and (kind, self._algorithm.phase(self._plain_sizes, time))
        )

    def _take(self, time: int, size: Number, lane: Lane, state: ExactArray, choices: Sequence[Choice]) -> None:
        choice, guarded = np.array([*map(_count, choices)], dtype=object), _guard(state)
        fields = map(Guarded, (size, *self._fields.values()))
        with self._blamed(f"step {time + 1}"):
            self._algorithm.update(_Sample(lane, self._d), guarded, choice, _count(time), *fields)
            state[:] = _unguard(guarded)

    @contextmanager
    def _blamed(self, when: str) -> Iterator[None]:
        name = type(self._algorithm).__name__
        try:
            yield
        except ZeroDivisionError:
            raise StepError(f"{name} divides by zero in {when}.") from None
        except IndexError as error:
            raise InputError(f"{name} uses a wrong index in {when}: {error}. Its `rows` gives {self.rows}.") from error
        except InputError:
            raise
        except (TypeError, AttributeError, ValueError, DomainError) as error:
            raise NotExact(
                f"{name} does not run on fractions ({error}). Write its step with + - * / and no float literal, or as "
                "a bk.Method, or pass exact=False."
            ) from error


def _guard(numbers: ExactArray) -> ExactArray:
    return np.asarray(np.frompyfunc(Guarded, 1, 1)(numbers))


def _unguard(numbers: ExactArray) -> ExactArray:
    return np.asarray(np.frompyfunc(unguarded, 1, 1)(numbers))


def _count(whole: Choice) -> Guarded:
    return Guarded(fmpq(whole), counts=True)


def _options(draw: Draw, positions: Positions) -> Options:
    if isinstance(draw, Example):
        return Options(len(positions), positions)
    if isinstance(draw, Chance):  # a float here comes from literals alone, so it is what was typed
        one_in = rational(decimals(draw.one_in)) if isinstance(draw.one_in, float) else unguarded(draw.one_in)
        return coin(smaller(1 / one_in, fmpq(1)))
    return uniform(int(draw.size))
