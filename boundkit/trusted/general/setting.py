"""What a proof may take from its theorem: the conditions, the assumptions, and the run that they are about."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, NamedTuple

import sympy as sp
from sympy.core.symbol import Str

from boundkit.errors import ConditionError
from boundkit.methods.program import Program
from boundkit.notation import operators as op
from boundkit.notation.parameters import Parameter, d, i, j, n
from boundkit.statements import assumptions
from boundkit.statements.theorem import Theorem
from boundkit.trusted.assumed import Assumed
from boundkit.trusted.general import language as say
from boundkit.trusted.general.language import bare_symbols, part, write
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.values import Value

# What a measurement stands for: its mean over everything, its mean for a given sample, or its value on each run.
Mode = Literal["E", "E_A", "worst"]


class Located(NamedTuple):
    """Where an iterate is in the run. It exists if each of `needs` is ≥ 0."""

    point: part
    needs: tuple[sp.Expr, ...]


@dataclass(frozen=True)
class Setting:
    theorem: Theorem
    at: Mapping[str, Value] = field(default_factory=dict)

    @cached_property
    def claim(self) -> sp.Rel:
        claim = self.theorem.claim
        return claim.func(*map(self.translated, claim.args), evaluate=False)

    def translated(self, formula: sp.Expr) -> sp.Expr:
        """The formula with the state and the means over the examples in the words of `language`."""
        plain = op.unnamed(formula)
        if any(each.has(i) for each in plain.atoms(op.mean)):
            raise OutOfReach("A general proof has no rule for the number i within a mean.")
        words: dict[type, Callable[[sp.Expr], sp.Expr]] = {
            op.entry: lambda row: row,
            op.example_grad: partial(say.slope, say.EXAMPLE),
            op.example_loss: partial(say.value, say.EXAMPLE),
            op.mean: partial(say.over, say.ALL),
        }
        for kind, word in words.items():
            plain = plain.replace(kind, word)
        plain = plain.xreplace({each: self.locate(each).point for each in plain.atoms(op.Part)})
        return plain.xreplace({op.L_inf: op.L_S(op.w_S)}) if self.has_minimiser(op.w_S) else plain

    def names(self, node: sp.Expr) -> bool:
        """Whether the claim, a condition or a field of the method has it."""
        return any(each.has(node) for each in (self.theorem.claim, *self.theorem.where, *self.fields.values()))

    @cached_property
    def assumed(self) -> Assumed:
        return Assumed.by(self.theorem)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        found = {"n": n, "d": d, **self.theorem.parameters}
        if found["n"] != n or found["d"] != d:
            raise OutOfReach("A parameter of the theorem's own is called n or d.")
        return found

    @cached_property
    def mode(self) -> Mode:
        kinds = {type(each) for each in self.claim.atoms(op.Statistic)} or {op.E_A}
        modes: dict[type, Mode] = {op.E: "E", op.E_A: "E_A", op.worst: "worst"}
        if len(kinds) > 1:
            raise OutOfReach("The claim mixes several kinds of expectation, and a general proof takes one.")
        if (kind := kinds.pop()) not in modes:
            raise OutOfReach("A general proof has no rule for probabilities.")
        if kind is op.worst and (not isinstance(self.claim.lts, op.worst) or self.claim.gts.has(op.worst)):
            raise OutOfReach("A general proof takes worst(...) only as the whole of the smaller side.")
        return modes[kind]

    @cached_property
    def program(self) -> Program:
        algorithm = self.theorem.algorithm
        if algorithm is None or (program := algorithm.program) is None:
            raise OutOfReach("A proof reads the steps of a bk.Method, and the theorem has none.")
        return program

    @cached_property
    def fields(self) -> dict[str, sp.Expr]:
        algorithm = self.theorem.algorithm
        return {} if algorithm is None else {name: op.unnamed(each) for name, each in algorithm.arguments.items()}

    @cached_property
    def is_index_uniform(self) -> bool:
        return all(len(each.args) == 1 for each in self.claim.atoms(op.neighbour))

    @cached_property
    def is_composite(self) -> bool:
        return self.assumed.composite

    def has_minimiser(self, point: op.Point) -> bool:
        """A theorem is about the problems on which the points that it names exist."""
        curved = self.assumed.of_type(assumptions.StronglyConvex, None if point == op.w_S else "example")
        return bool(curved or self.names(point))

    def is_known_at_start(self, node: sp.Basic) -> bool:
        """Whether it is a measurement with one value, given what the theorem's expectation holds fixed."""
        if not isinstance(node, op.Measurement):
            return False
        inside = {type(each) for each in node.atoms(op.Operator, op.Ranged)}
        points = node.atoms(op.Point, op.Iterate)
        plain, start = {op.w, op.L, op.dist, op.norm, op.inner}, {op.w(1), op.w_star}
        if self.mode != "E":
            plain, start = (
                plain | {op.L_S, op.grad, op.grad_norm, op.noise, op.infimum},
                start | {op.w_S, *op.FREE_POINTS},
            )
        return inside <= plain and points <= start and node.free_symbols <= points

    @cached_property
    def reserved(self) -> frozenset[sp.Symbol]:
        """The parameters that the checker writes into formulas itself, so that no index may hide them."""
        return frozenset(
            {n, d, *self.theorem.constants, *(each for one in self.fields.values() for each in one.free_symbols)} - {j}
        )

    # The steps

    @cached_property
    def sequences(self) -> frozenset[Parameter]:
        """The parameters that may take another value at each step."""
        theorem, algorithm = self.theorem, self.theorem.algorithm
        if algorithm is None or not algorithm.takes_sequences or "j" in theorem.parameters:
            return frozenset()
        varying = [each for formula in algorithm.varying.values() for each in formula.atoms(Parameter)]
        fixed = {*theorem.constants, *theorem.definitions, *bare_symbols(self.claim.lhs), *bare_symbols(self.claim.rhs)}
        fixed |= {each for formula in theorem.definitions.values() for each in formula.free_symbols}
        fixed |= {self.parameters[name] for name, given in self.at.items() if not _varies(given)}
        return frozenset(each for each in varying if not each.is_integer and each not in fixed)

    def is_per_step(self, condition: sp.Rel) -> bool:
        free = bare_symbols(condition.lhs) | bare_symbols(condition.rhs)
        return "j" not in self.theorem.parameters and not free.isdisjoint({j, *self.sequences})

    @cached_property
    def conditions(self) -> dict[str, sp.Rel]:
        """By their text: the theorem's, the values of `at`, and μ ≤ α, which holds of any function that has both."""
        found = [limit for each in self.parameters.values() for limit in each.domain]
        for name, given in self.at.items():
            parameter = self.parameters[name]
            if isinstance(given, tuple) or (_varies(given) and parameter not in self.sequences):
                raise OutOfReach(f"A general proof takes {name} as a number, or a step size as a formula in j.")
            if parameter.is_integer and given.is_number and not given.is_Integer:
                raise ConditionError(f"{name} must be a whole number, and is {given}.")
            found.append(sp.Eq(parameter[j] if _varies(given) else parameter, given, evaluate=False))
        found += self.theorem.where
        found += [sp.Le(mu, alpha, evaluate=False) for mu, alpha in self.curvatures]
        plain = (each.func(*map(op.unnamed, each.args), evaluate=False) for each in found)
        return {write(each): each for each in plain}

    @cached_property
    def curvatures(self) -> list[tuple[Parameter, Parameter]]:
        """Pairs of a lower and an upper bound on the curvature of L_S, along a coordinate if the upper is."""
        highest = [*self.assumed.constants(assumptions.Smooth), *self.assumed.constants(assumptions.CoordinateSmooth)]
        return [(mu, alpha) for mu in self.assumed.constants(assumptions.StronglyConvex) for alpha in highest]

    @cached_property
    def has_epochs(self) -> bool:
        return self.theorem.algorithm is not None and op.x in self.theorem.algorithm.points

    @property
    def moving_part(self) -> Str:
        """The part of the state that each step moves."""
        return Str("x" if self.has_epochs else "w")

    @cached_property
    def period(self) -> sp.Expr:
        """The steps from one w(t) to the next."""
        return self.fields["inner"] + 1 if self.has_epochs else sp.S.One

    def locate(self, point: op.Iterate | part) -> Located:
        match point:
            case part():
                return Located(point, ())
            case op.w() | op.Part():
                name = point.part if isinstance(point, op.Part) else "w"
                return Located(part(Str(name), (point.args[0] - 1) * self.period), ())
            case op.x(args=(epoch, step)) if self.has_epochs:
                return Located(part(Str("x"), (epoch - 2) * self.period + 1 + step), (step, self.period - 1 - step))
        raise OutOfReach(f"The method has no point {write(point)}.")

    @cached_property
    def reaches(self) -> list[tuple[sp.Expr, Sequence[sp.Expr]]]:
        """Numbers of steps that the claim looks at, each on the condition that some ranges have lengths ≥ 0."""
        return [(sp.S.Zero, ()), *self._reaches(self.claim)]

    def _reaches(self, node: sp.Basic) -> Iterator[tuple[sp.Expr, Sequence[sp.Expr]]]:
        if isinstance(node, op.Iterate | part):
            yield self.locate(node).point.args[1], ()
        elif isinstance(node, op.RANGED):
            for steps, needs in self._reaches(node.function):
                for place, low, high in node.limits:
                    steps, needs = steps.subs(place, high), [*(each.subs(place, high) for each in needs), high - low]
                yield steps, needs
        else:
            for each in node.args:
                yield from self._reaches(each)


def _varies(given: Value) -> bool:
    return isinstance(given, tuple) or bool(given.has(j))
