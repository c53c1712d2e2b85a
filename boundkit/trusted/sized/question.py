"""From a theorem at one size to the question that a certificate answers: do these facts give rhs − lhs ≥ 0?"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from boundkit import limits
from boundkit.arithmetic.exact import Number
from boundkit.methods.analysis import analysis_of
from boundkit.methods.program import Program
from boundkit.notation import operators as op
from boundkit.notation.parameters import d, n
from boundkit.notation.printing import text
from boundkit.notation.structure import on_sample, outermost
from boundkit.statements import assumptions as own
from boundkit.statements.theorem import Theorem
from boundkit.trusted.assumed import Assumed
from boundkit.trusted.refusals import OutOfReach
from boundkit.trusted.sized.claim import Reader, Scene
from boundkit.trusted.sized.classes import FunctionClass, known_constants
from boundkit.trusted.sized.forms import Form, as_form
from boundkit.trusted.sized.model import Fact, Hypotheses, Model
from boundkit.trusted.sized.setting import Setting, measures
from boundkit.trusted.sized.world import Sample
from boundkit.trusted.values import Value


@dataclass(frozen=True)
class Question:
    model: Model
    lhs: Form
    rhs: Form
    power: int  # 2 if these are the squares of two sides that are not negative

    def goal(self, factor: Number | int = 1) -> Form:
        """What is not negative if the claim holds with its bound multiplied by the factor."""
        return self.rhs * factor**self.power - self.lhs


def pose(theorem: Theorem, at: Mapping[str, Value]) -> Question:
    """Call it with balls of `setting.BITS` bits."""
    setting, program = Setting(theorem, at), program_of(theorem)
    setting.require_conditions(1)
    averaged, population = is_averaged(theorem), theorem.claim.has(op.L, op.w_star)
    size = 1 if sees_only_the_risk(theorem, program) and not (averaged and population) else sample_size(setting)
    given = Scene(tuple(range(size)), tuple(range(size, 2 * size)))
    # Under E an assumption about the risk holds for every sample, so also for n copies of any one example.
    classes = FunctionClass.of(setting, None if averaged else "example"), FunctionClass.of(setting, None)
    if averaged and population:
        drawn = _orderings(size, any(len(each.args) == 2 for each in theorem.claim.atoms(op.neighbour)))
        if theorem.claim.has(op.L_ghost):
            raise OutOfReach("The term L_ghost is out of reach in a claim that has both E and the population.")
        examples, members = tuple(range(size + 1)), None
    else:  # L, if the claim has it, is one more function of the class
        drawn, examples, members = [given], (), (2 * size,)
    hypotheses = hypotheses_of(setting, *classes, tuple(each.sample for each in drawn))
    model = Model(hypotheses, examples, members, coordinates_of(setting, program))
    return ask(setting, program, model, drawn[0], drawn)


def ask(setting: Setting, program: Program | None, model: Model, given: Scene, drawn: Sequence[Scene]) -> Question:
    theorem = setting.theorem
    model.minimiser_assumed = theorem.claim.has(op.w_S)
    reader = Reader(setting, program, model, given, drawn)
    conditions = {number: each for number, each in enumerate(theorem.where, 1) if measures(each)}
    for number, condition in conditions.items():
        if not isinstance(condition, sp.Ne):
            with suppress(OutOfReach):  # to leave a condition out only makes the proof cover more
                small, large, _ = reader.sides(*condition.args[:: -1 if ">" in condition.rel_op else 1])
                model.facts[f"condition {number}"] = Fact(as_form(large) - small, isinstance(condition, sp.Eq))
    model.visited.clear()  # what a condition measures need not lie in the box
    for measurement, value in dict(filter(None, (_pinned(setting, each) for each in conditions.values()))).items():
        setting.pin(measurement, value)
    lhs, rhs, power = reader.sides(setting.with_pins(theorem.lhs), setting.with_pins(theorem.rhs))
    setting.require_conditions(reader.runs.last if reader.runs else 1)
    model.conclude()
    return Question(model, as_form(lhs), as_form(rhs), power)


def hypotheses_of(
    setting: Setting, each: FunctionClass, risk: FunctionClass, samples: tuple[Sample, ...]
) -> Hypotheses:
    assumed = Assumed.by(setting.theorem)
    rate, deviation = (
        next(iter(known_constants(setting, kind)), None) for kind in (own.PolyakLojasiewicz, own.BoundedVariance)
    )
    return Hypotheses(each, risk, samples, assumed.composite, bool(assumed.of_type(own.Interpolating)), rate, deviation)


def program_of(theorem: Theorem) -> Program | None:
    return None if theorem.algorithm is None else theorem.algorithm.program


def is_averaged(theorem: Theorem) -> bool:
    """Whether the claim is about the mean over all samples. One that is about a given sample too is refused."""
    claim = theorem.claim
    outside = claim.replace(op.E, lambda _: sp.Dummy())
    if claim.has(op.E) and (outside.has(op.E_A) or on_sample(outside)):
        raise OutOfReach(f"The claim mixes E with a given sample, which is out of reach: {text(claim):.200}")
    return bool(claim.has(op.E))


def sees_only_the_risk(theorem: Theorem, program: Program | None) -> bool:
    """If so, one function stands for L_S, whatever n is."""
    if any(each.has(op.neighbour, op.L_ghost, op.noise, op.mean) for each in (theorem.claim, *theorem.measurements)):
        return False
    return program is None or analysis_of(program).sees == "counts"


def sample_size(setting: Setting) -> int:
    size = setting.whole(n) if "n" in setting.theorem.parameters else 1
    limits.require("n at one size", size, limits.UNKNOWN_VECTORS)
    return size


def picks_coordinates(theorem: Theorem, program: Program | None) -> bool:
    if program is not None and any(each.kind == "coordinate" for each in program.operations):
        return True
    return any(each.has(op.along) for each in (theorem.claim, *theorem.measurements))


def coordinates_of(setting: Setting, program: Program | None) -> int:
    """d if the claim or the method picks coordinates, and else 0."""
    if not picks_coordinates(setting.theorem, program):
        return 0
    limits.require("d at one size", setting.whole(d), limits.UNKNOWN_VECTORS)
    return setting.whole(d)


def _orderings(size: int, fixed_index: bool) -> list[Scene]:
    """Ways to split n + 1 independent examples into S and one of S′. Each gives the same expectation, so their mean
    does too; and in the mean every example plays every part, as the argument by symmetry needs."""
    scenes = []
    for ghost in range(size + 1):
        others = [(ghost + 1 + at) % (size + 1) for at in range(size)]
        scenes += [Scene((*others[at:], *others[:at]), (ghost,) * size) for at in range(size if fixed_index else 1)]
    return scenes


def _pinned(setting: Setting, condition: sp.Rel) -> tuple[sp.Basic, Number] | None:
    """The measurement that an equation is linear in, such as the distance in η = D/(G√t), and its value."""
    found = set(outermost(condition, op.Measurement))
    if not isinstance(condition, sp.Eq) or len(found) != 1:
        return None
    (measurement,), unknown = found, sp.Dummy()
    difference = op.unnamed(condition.lhs - condition.rhs).xreplace({measurement: unknown})
    linear = difference.is_polynomial(unknown) and not difference.diff(unknown).has(unknown)
    if not linear or measurement.free_symbols - measurement.atoms(op.Point):
        return None
    with suppress(OutOfReach):
        at_0, at_1 = (setting.number(difference.xreplace({unknown: sp.Integer(each)})) for each in (0, 1))
        if at_0 != at_1:
            return measurement, at_0 / (at_0 - at_1)
    return None
