"""A theorem in words and formulas, for tables, the terminal and notebooks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.parameters import i, n
from boundkit.notation.printing import blocks, definitions
from boundkit.notation.printing.blocks import Block, Display, Paragraph
from boundkit.notation.printing.prose import Formula, Line, Typeset, listed, pieces
from boundkit.statements.assumptions import IN_THE_MEAN, Assumption, Composite, Constant

if TYPE_CHECKING:
    from boundkit.statements.theorem import Theorem

_HOLE = "\0"


def parts(theorem: Theorem) -> dict[str, list[Line]]:
    """The lines of the statement under their headings, in reading order. A part that it lacks has no lines."""
    found: dict[str, list[Line]] = {
        "Method": [method(theorem)],
        "Loss": [assumptions(theorem, theorem.assumes)],
        "Conditions": [formulas(theorem, [*_unusual_domains(theorem), *theorem.where])],
        "Claim": [] if theorem.claim is None else [[Formula(theorem.claim, theorem.letters, displayed=True)]],
        "Where": _meanings(theorem),
        "As printed": [[Typeset(theorem.printed)]] if theorem.printed else [],
    }
    return {heading: [line for line in lines if line] for heading, lines in found.items()}


def method(theorem: Theorem) -> Line:
    if theorem.algorithm is None:
        return []
    arguments: list[Line] = [
        [f"{name} ", Formula(value, theorem.letters)] for name, value in theorem.algorithm.arguments.items()
    ]
    return [f"{type(theorem.algorithm).__name__} with ", *listed(arguments)]


def assumptions(theorem: Theorem, some: Iterable[Assumption]) -> Line:
    """Those about each example, then those about their mean, then the regulariser."""

    def words(assumption: Assumption) -> Line:
        if not isinstance(assumption, Constant):
            return assumption.describe().removesuffix(IN_THE_MEAN)
        first, *rest = assumption.describe(_HOLE).removesuffix(IN_THE_MEAN).split(_HOLE)
        return [first, *(piece for part in rest for piece in (Formula(assumption.symbol, theorem.letters), part))]

    composite, of_loss = sp.sift(some, lambda each: isinstance(each, Composite), binary=True)
    of_mean, others = sp.sift(of_loss, lambda each: each.describe().endswith(IN_THE_MEAN), binary=True)
    mean = [*listed(map(words, of_mean), " and "), IN_THE_MEAN] if of_mean else []
    return listed(
        filter(None, [listed(filter(None, [listed(map(words, others)), mean]), "; "), *map(words, composite)])
    )


def formulas(theorem: Theorem, some: Iterable[sp.Basic]) -> Line:
    return listed([Formula(each, theorem.letters)] for each in some)


def named_parts(theorem: Theorem) -> list[sp.Eq]:
    arguments = [] if theorem.algorithm is None else theorem.algorithm.arguments.values()
    return definitions(*arguments, *theorem.where, *([] if theorem.claim is None else [theorem.claim]))


def falsity(theorem: Theorem) -> str:
    """The words for a refuted statement. A belief with no source was never printed."""
    return "false as printed" if theorem.source else "false"


def standing(theorem: Theorem) -> str:
    """What the catalogue says of the statement, without replaying anything."""
    labels = {
        falsity(theorem): theorem.witness is not None,
        "proved": theorem.proof is not None,
        f"repairs {theorem.repairs}": theorem.repairs,
        f"sharpens {theorem.sharpens}": theorem.sharpens,
        "display only": theorem.claim is None,
    }
    return "; ".join(label for label, applies in labels.items() if applies)


def statement(theorem: Theorem) -> list[Block]:
    """The statement as a paper would set it, without its name."""
    found = parts(theorem)
    leads = {"Method": "The method is ", "Loss": "The loss is ", "Conditions": "Suppose that "}
    words = [piece for part, lead in leads.items() for line in found[part] for piece in (lead, *pieces(line), ". ")]
    body: list[Block] = [Paragraph([*words, "Then" if words else "The claim is"])]
    claims = [line[0] for line in found["Claim"] or found["As printed"]]
    body += [Display(each) for each in claims if isinstance(each, Formula | Typeset)]
    for place, line in enumerate(found["Where"]):
        joint = "and " if place else "where "
        match line:
            case [Formula() as definition]:
                body += [*([] if place else [Paragraph(joint)]), Display(definition)]
            case _:
                body.append(Paragraph([joint, *pieces(line), "."]))
    if found["Claim"] and theorem.printed:
        body += [Paragraph("As printed, it reads"), Display(Typeset(theorem.printed))]
    return body


def markdown(theorem: Theorem) -> str:
    return blocks.markdown(_in_full(theorem))


def latex(theorem: Theorem) -> str:
    return blocks.latex(_in_full(theorem))


def _in_full(theorem: Theorem) -> list[Block]:
    name = f"{theorem.id}: {theorem.title}" if theorem.title else theorem.id
    heading = Paragraph(f"({standing(theorem)})" if standing(theorem) else "", lead=name)
    return [heading, *statement(theorem), *([Paragraph(theorem.note)] if theorem.note else [])]


def _unusual_domains(theorem: Theorem) -> list[sp.Rel]:
    """The limits that a reader would not take for granted, as they do for η > 0 and n ≥ 1."""
    return [
        limit
        for symbol in theorem.parameters.values()
        for limit in symbol.domain
        if (limit.rel_op, limit.rhs) != ((">=", 1) if symbol.is_integer else (">", 0))
    ]


def _meanings(theorem: Theorem) -> list[Line]:
    lines: list[Line] = [[Formula(each, theorem.letters, displayed=True)] for each in named_parts(theorem)]
    if theorem.claim is not None and any(len(point.args) == 1 for point in theorem.claim.atoms(op.neighbour)):
        index, size = (Formula(symbol, theorem.letters) for symbol in (i, n))
        lines.append(["the replaced example ", index, " is uniform on 1 to ", size])
    if theorem.claim is not None and theorem.claim.has(op.noise):
        lines.append([Formula(sp.Eq(op.noise(op.u), op.noise(op.u).definition, evaluate=False), theorem.letters, True)])
    if theorem.claim is not None and theorem.claim.has(op.worst):
        lines.append("the worst case is over all runs and test points")
    return lines
