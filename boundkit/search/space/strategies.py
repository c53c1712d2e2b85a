"""The search space as Hypothesis strategies: small families, filled in with simple numbers."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from typing import TypedDict

from hypothesis import reject
from hypothesis import strategies as st

from boundkit.arithmetic.exact import Undecided
from boundkit.binding.constants import valid_ranges
from boundkit.errors import ConditionError, InputError, LimitError, NotExact, StepError
from boundkit.notation import operators as op
from boundkit.notation.parsing import Typed
from boundkit.problems.losses.base import Loss
from boundkit.problems.problem import Problem
from boundkit.search.space.candidates import Space, is_size
from boundkit.search.space.families import Families, Family, T
from boundkit.search.space.scales import Key, Number, Scale
from boundkit.search.space.settings import exact_hull, exact_setting
from boundkit.search.space.shapes import SHAPES, Is, loss_of, shapes_that_are
from boundkit.statements import catalogue
from boundkit.statements.assumptions import Assumption, OnRisk
from boundkit.statements.theorem import Theorem

EXACT_WORK = 10_000  # for one instance
_LONGEST_RUN = 4096
Losses = Loss | st.SearchStrategy[Loss] | None


class Arguments(TypedDict):
    """Those of `check`, but for the theorem."""

    problem: Problem
    at: dict[str, Typed]
    sample: list[int] | None
    ghost: list[int] | None


def losses(
    *,
    convex: bool = True,
    strongly_convex: bool = False,
    lipschitz: bool = False,
    nonnegative: bool = True,
    smooth: bool = True,
) -> st.SearchStrategy[Loss]:
    """Losses with these properties. With `convex=False` none is convex; any other False asks nothing."""
    if strongly_convex and (lipschitz or not convex):
        raise InputError("A strongly convex loss is convex, and Lipschitz only on a box. Ask for one property fewer.")
    needs = [Is.STRONGLY_CONVEX if strongly_convex else Is.CONVEX if convex else Is.NONCONVEX]
    needs += [Is.LIPSCHITZ] * lipschitz + [Is.NONNEGATIVE] * nonnegative + [Is.SMOOTH] * smooth
    return st.sampled_from([*shapes_that_are(*needs)]).flatmap(
        lambda name: st.builds(partial(loss_of, name), *map(_simple, SHAPES[name].scales))
    )


def problems(assumes: Sequence[Assumption] = (), *, loss: Losses = None) -> st.SearchStrategy[Problem]:
    """Problems of up to three examples, each of one or two terms, that meet the assumptions.

    `loss` is one loss or a strategy for losses. A ridge and a box are added where the assumptions need them,
    and a regulariser where they allow one.
    """
    if not isinstance(assumes, list | tuple) or not all(isinstance(each, Assumption) for each in assumes):
        raise InputError(f"Expected a list of assumptions, such as [bk.Convex()] or theorem.assumes, not {assumes!r}.")
    return _problems(Families(assumes), loss, fewest=1)


def instances(
    theorem: Theorem | str, *, loss: Losses = None, problems: st.SearchStrategy[Problem] | None = None
) -> st.SearchStrategy[Arguments]:
    """Arguments for `check(theorem, **instance)` that meet the theorem's assumptions and conditions.

    `loss` is one loss or a strategy for losses. `problems` is a strategy that takes the place of the built-in problems.
    """
    space = Space(statement := catalogue.with_claim(theorem, "check"), ceiling=_LONGEST_RUN // 2)
    if problems is None:  # with one example, a neighbour is the same run
        problems = _problems(space.families, loss, fewest=2 if statement.claim.has(op.neighbour) else 1)
    elif loss is not None or not isinstance(problems, st.SearchStrategy):
        raise InputError("`problems` is a strategy for whole problems, such as st.just(problem), and takes no `loss`.")
    return st.composite(lambda draw: _instance(draw, space, draw(problems)))()  # Hypothesis would print arguments


def _pick(draw: st.DrawFn, options: Mapping[T, float]) -> T:
    """Rare options get more than their weight, for there are few draws."""
    return draw(st.sampled_from([each for each, weight in options.items() for _ in range(math.ceil(weight**0.5))]))


def _numbers(scales: Mapping[Key, Scale]) -> st.SearchStrategy[dict[Key, Number]]:
    return st.tuples(*map(_simple, scales.values())).map(lambda drawn: dict(zip(scales, drawn, strict=True)))


@lru_cache(maxsize=256)
def _simple(scale: Scale) -> st.SearchStrategy[Number]:
    return st.sampled_from(scale.simple)


def _problems(families: Families, loss: Losses, fewest: int) -> st.SearchStrategy[Problem]:
    """A user's own assumptions are met by drawing again."""
    if not isinstance(loss, Loss | st.SearchStrategy | None):
        raise InputError(f"{loss!r} is neither a loss nor a strategy. Write one such as loss=bk.losses.Logistic().")
    given = st.just(loss) if isinstance(loss, Loss) else loss
    # A user's assumption about the sample is left to the instance, which has one.
    tested = [each for each in families.assumes if each.of != "sample" or isinstance(each, OnRisk)]
    assuming = Theorem("assumptions", assumes=tested, printed="none")
    traits = {name: families.traits[name] for name in ("terms", "ridge", "regulariser", "shared", "fitting")}
    traits["d"] = dict.fromkeys(families.dimensions[:4], 1)

    @st.composite
    def problem(draw: st.DrawFn) -> Problem:
        shapes = tuple(_pick(draw, families.shapes) if given is None else draw(given) for _ in range(2))
        family = Family(shapes, **{name: _pick(draw, options) for name, options in traits.items()})
        # The numbers are drawn for the largest family, so that shrinking to a smaller one disturbs no other choice.
        scales = Family(shapes, max(traits["d"]), examples=2, terms=2, ridge=True, regulariser=1).scales()
        one_example = {key: scale for key, scale in scales.items() if key[0] in ("x", "y", "p") and key[1] == 1}
        numbers: dict[Key, Number] = {}
        for z, drawn in enumerate(examples := draw(st.lists(_numbers(one_example), min_size=fewest, max_size=3))):
            for term in range(2):  # no row is zero, and the simplest examples disagree
                drawn["x", 1, term, 0] += not any(drawn["x", 1, term, column] for column in range(family.d))
                drawn["y", 1, term] += (0, -1, 1)[z]
            numbers |= {(key[0], z, *key[2:]): value for key, value in drawn.items()}
        numbers |= draw(_numbers({key: scale for key, scale in scales.items() if key[0] not in ("x", "y", "p")}))
        for ridge in (family.ridge, not family.ridge):
            found = families.problem(family.having(examples=len(examples), ridge=ridge), numbers)
            with suppress(ConditionError):
                valid_ranges(assuming, found, n=found.size)  # at this size, the samples hold every set of examples
                if _has_minimisers(found) or not families.minimised:
                    return found
        reject()

    return problem()


def _has_minimisers(problem: Problem) -> bool:
    return problem.constants.convex and bool(problem.ridge or all(each.profile.attains for each in problem.losses))


def _instance(draw: st.DrawFn, space: Space, problem: Problem) -> Arguments:
    if not isinstance(problem, Problem):
        raise InputError(f"`problems` must give a bk.Problem, not {type(problem).__name__}.")
    claim, hull = space.theorem.claim, partial(exact_hull, work=EXACT_WORK)
    large, loose, varying = (_pick(draw, {False: 4, True: 1}) for _ in range(3))
    # Only an exact check can tell that no run leaves a box, or confirm a worst case.
    large = large and not claim.has(op.worst) and not (space.on_box and problem.box)
    loose = loose or (claim.has(op.w_ref) and not _has_minimisers(problem))
    numbers: dict[Key, Number] = {}
    family = Family((), problem.d, problem.size, loose=loose, varying=varying, patterned=True)
    for key, scale in space.scales(family).items():
        small = 2 if key == ("switch",) else 4 if is_size(key, scale.simple[0]) else None  # it switches within the run
        numbers[key] = draw(st.sampled_from(scale.simple[: None if large else small]))
    # A short step may force a long run, which a longer one does not.
    for tried in (numbers, numbers | dict.fromkeys(product(["at"], space.steps), Fraction(1, 8))):
        with suppress(ConditionError, LimitError, NotExact, StepError, Undecided):
            setting, instance = exact_setting(space, problem, tried, hull, on_boundary=True)
            if all(instance.horizon(scope) <= _LONGEST_RUN for scope in instance.plan.scopes):
                defined = {symbol.name for symbol in space.theorem.definitions}
                at = {name: value for name, value in setting.reported().items() if name not in defined}
                sample, ghost = (None if rows is None else rows.tolist() for rows in (instance.sample, instance.ghost))
                return {"problem": setting.problem, "at": at, "sample": sample, "ghost": ghost}
    reject()
