"""A general proof, written out for a reader. It shows what the checker accepted, not what the search believed."""

from __future__ import annotations

import re
from collections.abc import Iterator

import sympy as sp

from boundkit.notation import operators as op
from boundkit.notation.printing.blocks import Block, Display, Items, Paragraph, latex
from boundkit.notation.printing.order import is_negative, size
from boundkit.notation.printing.prose import Line, Piece, Typeset, listed
from boundkit.proving.general.typesetting import Typesetter
from boundkit.statements.theorem import Theorem
from boundkit.trusted.certificate import Certificate
from boundkit.trusted.general import language as say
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
# What a letter means, for each pattern of LaTeX that calls for it. Formulas stand between dollars, and @ is a position.
_LEGEND = {
    r"\\\{[^,]*?\\\}": r"A part of the state after $s$ steps is written with $\{s\}$. An epoch has one step to set up.",
    r"_\{?@": "The position $@$ ranges over the sample.",
    r"_[i@]'": "A prime marks the example at that position in $S^{(i)}$.",
    r"\\bar\{(?!\\mathbf)": "A bar over the loss marks its mean over the examples other than the $i$-th.",
    r"[_\[]\{?I": "$I$ is the position that the step draws; beside a neighbour, given that it is not $i$.",
    r"_\{?B": "$B$ is the batch that the step draws.",
    r"P_\{?c": "$P_c$ keeps the coordinate $c$ that the step draws, and sets the others to 0.",
    r"\^\\times": r"The point marked $\times$ is reached on $S$, but with the last step taken on $S^{(i)}$.",
    r"\\mathbf\{q\}": r"$\mathbf{q}_{j,1}$, $\mathbf{q}_{j,2}$ and so on are the points that step $j$ queries.",
    r"\br\(": r"$f_S$ is the risk without the regulariser $r$, and $\nabla r$ is a subgradient.",
}
# A rule that is not here goes by its own name.
_RULES = {
    "nonnegative": "nonnegativity",
    "convex": "convexity",
    "strongly_convex": "strong convexity",
    "convex_smooth": "convexity with smoothness",
    "strongly_convex_smooth": "strong convexity with smoothness",
    "proximal": "convexity of the regulariser",
    "jensen": "Jensen's inequality",
    "polyak_lojasiewicz": "the Polyak–Łojasiewicz inequality",
    "variance": "the bound on the variance",
    "uniform_index": "the mean over i",
    "exchange": "the symmetry of the two samples",
    **dict.fromkeys(("smooth_above", "smooth_below", "smooth_gradient"), "smoothness"),
    **dict.fromkeys(("square", "square_of"), "the sign of a square"),
    **dict.fromkeys(("triangle", "triangle_of"), "the triangle inequality"),
    **dict.fromkeys(("gradient_square", "gradient_length", "value_change"), "the Lipschitz bound"),
    **dict.fromkeys(("least_on_sample", "least_on_population", "above_infimum"), "minimality"),
    **dict.fromkeys(("fresh_ghost", "fresh_example", "fixed_point"), "independence"),
}
_SHORT = 22  # the largest `size` of a coefficient that stands in the text
_LONG = 150  # that of a coefficient, or of all the squares of a step, that is printed at all
_WAYS = {
    "squares": "Compare the squares, with all but the last draws held fixed; Jensen's inequality does the rest. ",
    "mean square": "By Jensen's inequality it is enough to compare the squares. ",
}


def argument(theorem: Theorem, certificate: Certificate) -> list[Block]:
    at = read_at(theorem, certificate.at)
    writer = _Writer(Typesetter(Setting(theorem, at)))
    body = [each for case in accepted(theorem, at, certificate.body) for each in writer.case(case)]
    return [writer.opening(latex(body)), *body, *writer.coefficients()]


class _Writer:
    def __init__(self, show: Typesetter) -> None:
        self.show = show
        self._names: dict[sp.Expr, sp.Expr] = {}  # of the long coefficients
        taken = {name.partition("_")[0] for name in (*show.setting.parameters, *show.letters.values())}
        self._letter = next((each for each in "CKAZ" if each not in taken), "coefficient")

    def opening(self, body: str) -> Block:
        setting, position = self.show.setting, self.show.position
        legend = [
            piece if place % 2 == 0 else Typeset(piece)
            for mark, words in _LEGEND.items()
            if re.search(mark.replace("@", position), body) and (setting.has_epochs or "epoch" not in words)
            for place, piece in enumerate(f" {words}".replace("@", position).split("$"))
        ]
        plan = (
            f"{_MEANINGS[setting.mode]} Each step subtracts multiples of known facts from the larger side less the "
            "smaller, and what remains is nonnegative."
        )
        return Paragraph([plan, *legend])

    def case(self, shown: ShownCase) -> Iterator[Block]:
        chain, formula = shown.chain, self.show.formula
        if shown.cases:
            signs = ([formula((sp.Gt if strict else sp.Ge)(each, 0, evaluate=False))] for each, strict in shown.cases)
            yield Paragraph([*listed(signs, " and "), "."], lead="Case")
        if not shown.conclusion:
            yield Paragraph("No values of the parameters fall in this case.")
            return
        for number, (lemma, parts) in enumerate(zip(chain.lemmas, shown.lemmas, strict=True), 1):
            ranges = listed((self._range(*each) for each in lemma.ranges), " and ")
            yield Paragraph(["For ", *ranges, ","] if ranges else "", lead=f"Lemma {number}.")
            yield Display(formula(sp.Le(self._shortened(lemma.small), self._shortened(lemma.large), evaluate=False)))
            for start, derivation, part in zip(self._starts(lemma), lemma.derivations, parts, strict=True):
                yield from self._derivation(start, derivation, part)
        for derivation, part in zip(chain.conclusion, shown.conclusion, strict=True):
            yield from self._derivation([], derivation, part, lead="The claim.")

    def coefficients(self) -> Iterator[Block]:
        """The definitions of the names that stand for long coefficients."""
        if self._names:
            yield Paragraph("The long ones are as follows.", lead="Coefficients.")
            yield Items([self._definition(name, value) for value, name in self._names.items()])

    def _definition(self, name: sp.Expr, value: sp.Expr) -> Line:
        if size(value) > _LONG:
            return [self.show.formula(name), " is too long to print. The certificate has it."]
        return [self.show.formula(sp.Eq(name, value, evaluate=False))]

    def _range(self, place: sp.Expr, low: sp.Expr, high: sp.Expr) -> list[Piece]:
        return [self.show.formula(place), " from ", self.show.formula(low), " to ", self.show.formula(high)]

    def _starts(self, lemma: Lemma) -> list[list[Piece]]:
        if lemma.by != "induction":
            return [[_WAYS.get(lemma.by, "")]]
        (place, first, _), formula = lemma.ranges[-1], self.show.formula
        start: list[Piece] = ["By induction. First take ", formula(sp.Eq(place, first, evaluate=False)), ". "]
        return [start, ["Now go from ", formula(place), " to ", formula(place + 1), ". "]]

    def _derivation(self, start: list[Piece], derivation: Derivation, shown: Shown, lead: str = "") -> Iterator[Block]:
        if shown.obligation.frame.scope.region.domain.empty:
            yield Paragraph([*start, "There is no such index."], lead)
            return
        uses = [self._use(each, shown) for each in derivation.uses]
        if len(uses) > 1:
            yield from (Paragraph([*start, "Subtract"], lead), Items(uses))
            start, lead = [], ""
        else:
            start = [*start, "Subtract ", *uses[0], ". "] if uses else start
        yield from self._remainder(start, shown, lead)

    def _remainder(self, start: list[Piece], shown: Shown, lead: str) -> Iterator[Block]:
        """Long squares are counted and not printed: they follow from the rest, and would drown it."""
        frame = shown.obligation.frame
        terms = [
            _signed(frame.scope.formula(weight)) * op.norm(self.show.vector(each, frame)) ** 2
            for weight, each in shown.squares
        ]
        terms += [_signed(frame.scope.formula(each)) for atom, each in shown.remainder if atom == CONSTANT]
        if sum(map(size, terms)) <= _SHORT:
            yield Paragraph([*start, "What remains is ", self.show.formula(sp.Add(*terms)), "."], lead)
        elif sum(map(size, terms)) <= _LONG:
            yield from (Paragraph([*start, "What remains is"], lead), Display(self.show.formula(sp.Add(*terms))))
        else:
            kind = f"a sum of {len(terms)} squares, each" if terms[1:] else "a square"
            how = "The checker finds this by completing one square after another, exactly."
            yield Paragraph([*start, f"What remains is {kind} with a nonnegative weight. {how}"], lead)

    def _use(self, use: Use, shown: Shown) -> list[Piece]:
        formula = self.show.formula
        stated: list[Piece] = []
        if use.rule in ("lemma", "hypothesis"):
            values = use.of[use.rule == "lemma" :]
            name = f"Lemma {use.of[0]}" if use.rule == "lemma" else "the hypothesis"
            what: list[Piece] = [name, *([" at ", *listed([formula(each)] for each in values)] if values else [])]
        else:
            fact = shown.obligation.facts[use.rule, use.of]
            what = [_RULES.get(use.rule) or f"the rule “{use.rule.replace('_', ' ')}”"]
            stated = [": ", self.show.fact(fact.number, fact.is_equation)]
        if use.world is not None:
            what.append(f", in outcome {use.world + 1} of the step and weighted by its chance")
        for each in use.over:
            what += [", summed over ", *self._range(*each)]
        if use.times is None:
            return ["nothing, but note ", *what, *stated]
        weight: list[Piece] = [] if use.times == 1 else [formula(self._coefficient(use.times)), " times "]
        return [*weight, *what, *stated]

    def _shortened(self, side: sp.Expr) -> sp.Expr:
        """With a name for the long coefficient of each measurement."""

        def term(factors: tuple[sp.Expr, ...]) -> sp.Expr:
            measured, numbers = sp.sift(factors, say.is_measured, binary=True)
            return self._coefficient(sp.Mul(*numbers)) * sp.Mul(*measured)

        return sp.Add(*(term(sp.Mul.make_args(each)) for each in sp.Add.make_args(side)))

    def _coefficient(self, value: sp.Expr) -> sp.Expr:
        """One that depends on an index keeps it in sight, since a lemma is used at several."""
        if size(value) <= _SHORT:
            return _signed(value)
        indices = sp.ordered(value.free_symbols - set(self.show.setting.parameters.values()))
        name = f"{self._letter}_{len(self._names) + 1}"
        return self._names.setdefault(_signed(value), self.show.named(name, *indices))


def _signed(product: sp.Expr) -> sp.Expr:
    """η(2 − Lη) for −η(Lη − 2)."""
    factors = sp.Mul.make_args(-product)
    brackets = [each for each in factors if each.is_Add and any(map(is_negative, each.args))]
    if not (is_negative(product) and brackets):
        return product
    bracket = max(brackets, key=size)
    return sp.Mul(*(-each if each is bracket else each for each in factors))
