"""A general proof, written out for a reader. It shows what the checker accepted, not what the search believed."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.printing.prose import Line, Piece, as_latex, listed
from boundkit.proving.general.typesetting import Typesetter
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.general.argument import Derivation, Lemma, Use
from boundkit.trusted.general.check import Shown, ShownCase, accepted
from boundkit.trusted.general.setting import Setting
from boundkit.trusted.general.terms import CONSTANT
from boundkit.trusted.values import read_at

_MEANINGS = {
    "E": "Each measurement stands for its expectation over everything.",
    "E_A": "Each measurement stands for its expectation over the method's choices, with the sample given.",
    "worst": "Each line holds on every run, and for every test point z.",
}
# What a letter means, for each piece of LaTeX that calls for it.
_LEGEND = {
    r"\{": r"A part of the state after $s$ steps is written with $\{s\}$. An epoch has one step to set up.",
    "_q": r"The position $q$ ranges over the sample, and a prime marks the example there in $S^{(i)}$.",
    r"\bar{": r"A bar marks the mean over the examples other than the $i$-th.",
    "_{I": "$I$ is the position that the step draws; beside a neighbour, given that it is not $i$.",
    "_{B": "$B$ is the batch that the step draws.",
    "P_": "$P_c$ keeps the coordinate $c$ that the step draws, and sets the others to 0.",
    r"^{\times}": r"The point marked $\times$ is reached on $S$, but with the last step taken on $S^{(i)}$.",
    r"\mathbf{q}": r"$\mathbf{q}_{j,1}, \mathbf{q}_{j,2}$ and so on are the points that step $j$ queries.",
    "f_S": r"$f_S$ is the risk without the regulariser $r$, and $\nabla r$ is a subgradient.",
}


def latex(theorem: Theorem, certificate: Certificate) -> str:
    at = read_at(theorem, certificate.at)
    writer = _Writer(Typesetter(Setting(theorem, at)))
    body = [each for case in accepted(theorem, at, certificate.body) for each in writer.case(case)]
    legend = [words for mark, words in _LEGEND.items() if any(mark in each for each in body)]
    legend = legend if writer.show.setting.has_epochs else [each for each in legend if "epoch" not in each]
    return "\n\n".join([" ".join([as_latex(writer.opening()), *legend]), *body]) + "\n"


class _Writer:
    def __init__(self, show: Typesetter) -> None:
        self.show = show

    def opening(self) -> Line:
        setting, formula = self.show.setting, self.show.formula
        fixed = [sp.Eq(setting.parameters[name], value, evaluate=False) for name, value in setting.at.items()]
        conditions = [[formula(op.unnamed(each))] for each in (*setting.theorem.where, *fixed)]
        return [
            *("The claim is ", formula(op.unnamed(setting.theorem.claim))),
            *([", where ", *listed(conditions, " and ")] if conditions else []),
            f". {_MEANINGS[setting.mode]} Each step subtracts multiples of known facts from the larger side less the ",
            "smaller, and what remains is nonnegative.",
        ]

    def case(self, shown: ShownCase) -> Iterator[str]:
        chain, formula = shown.chain, self.show.formula
        if shown.cases:
            signs = ([formula((sp.Gt if strict else sp.Ge)(each, 0, evaluate=False))] for each, strict in shown.cases)
            yield r"\textbf{Case} " + as_latex([*listed(signs, " and "), "."])
        if not shown.conclusion:
            yield "No values of the parameters fall in this case."
            return
        for number, (lemma, parts) in enumerate(zip(chain.lemmas, shown.lemmas, strict=True), 1):
            yield rf"\textbf{{Lemma {number}.}} " + as_latex(self._statement(lemma))
            for lead, derivation, part in zip(self._leads(lemma), lemma.derivations, parts, strict=True):
                yield self._derivation(lead, derivation, part)
        for derivation, part in zip(chain.conclusion, shown.conclusion, strict=True):
            yield r"\textbf{The claim.} " + self._derivation([], derivation, part)

    def _statement(self, lemma: Lemma) -> Line:
        formula = self.show.formula
        ranges: list[Line] = [
            [formula(place), " from ", formula(low), " to ", formula(high)] for place, low, high in lemma.ranges
        ]
        lead = ["For ", *listed(ranges, " and "), ", "] if ranges else []
        return [*lead, formula(sp.Le(lemma.small, lemma.large, evaluate=False)), "."]

    def _leads(self, lemma: Lemma) -> list[list[Piece]]:
        if lemma.by != "induction":
            squares = "Compare the squares, with all but the last draws held fixed; Jensen's inequality does the rest. "
            return [[squares if lemma.by == "squares" else ""]]
        (place, first, _), formula = lemma.ranges[-1], self.show.formula
        start: list[Piece] = ["By induction. First take ", formula(sp.Eq(place, first, evaluate=False)), ". "]
        return [start, ["Now go from ", formula(place), " to ", formula(place + 1), ". "]]

    def _derivation(self, lead: list[Piece], derivation: Derivation, shown: Shown) -> str:
        frame, formula = shown.obligation.frame, self.show.formula
        if frame.scope.region.domain.empty:
            return as_latex([*lead, "There is no such index."])
        terms = [
            frame.scope.formula(weight) * op.norm(self.show.vector(each, frame)) ** 2 for weight, each in shown.squares
        ]
        terms += [frame.scope.formula(each) for atom, each in shown.remainder if atom == CONSTANT]
        rest = listed([[formula(each)] for each in terms or [sp.S.Zero]], " and ")
        remains = as_latex(["What remains is ", *["the sum of "] * (len(terms) > 1), *rest, "."])
        if not derivation.uses:
            return as_latex([*lead, "No fact is needed. "]) + remains
        items = "".join(rf"\item {as_latex(self._use(each, shown))}" + "\n" for each in derivation.uses)
        return as_latex([*lead, "Subtract"]) + f"\n\\begin{{itemize}}\n{items}\\end{{itemize}}\n{remains}"

    def _use(self, use: Use, shown: Shown) -> Line:
        formula = self.show.formula
        if use.rule in ("lemma", "hypothesis"):
            values = use.of[use.rule == "lemma" :]
            name = f"Lemma {use.of[0]}" if use.rule == "lemma" else "the hypothesis"
            what: list[Piece] = [name, *([" at ", *listed([formula(each)] for each in values)] if values else [])]
        else:
            fact = shown.obligation.facts[use.rule, use.of]
            what = [self.show.at_least_0(fact.number, fact.is_equation), f" (rule {use.rule})"]
        if use.world is not None:
            what.append(f", in outcome {use.world + 1} of the step and weighted by its chance")
        for place, low, high in use.over:
            what += [", summed over ", formula(place), " from ", formula(low), " to ", formula(high)]
        return ["nothing, but note that ", *what] if use.times is None else [formula(use.times), " times ", *what]
