from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit import notation
from boundkit.notation import (
    E_A,
    L_S,
    E,
    Eq,
    L,
    Min,
    Product,
    Sum,
    along,
    alpha,
    average,
    dist,
    e,
    eta,
    grad,
    i,
    j,
    k,
    m,
    mu,
    n,
    named,
    neighbour,
    sqrt,
    t,
    u,
    v,
    w,
    x,
)
from boundkit.notation.operators import unnamed
from boundkit.notation.printing import definitions, latex, text
from boundkit.notation.printing.breaking import broken
from boundkit.notation.printing.escape import latex_text, markdown_text, printable
from boundkit.notation.printing.prose import Number, as_latex, as_text

M = named("M", 2 * (1 - 2 * alpha * eta))
steps = Sum(eta[j], (j, 1, t))


@pytest.mark.parametrize(
    ("formula", "plain", "typeset"),
    [
        (-mu * eta + 1, "1 - eta*mu", r"1 - \eta \mu"),
        (1 + t, "t + 1", "t + 1"),
        (-t - n, "-n - t", "-n - t"),
        (8 * (4 + t / n) / n, "8*(4 + t/n)/n", r"\frac{8 (4 + t/n)}{n}"),
        (2 * (1 - 2 * alpha * eta), "2*(1 - 2*alpha*eta)", r"2 (1 - 2 \alpha \eta)"),
        ((n + t) / 2, "(n + t)/2", r"\frac{n + t}{2}"),
        (1 / (2 * (n - 1)), "1/(2*(n - 1))", r"\frac{1}{2 (n - 1)}"),
        (eta**2 * alpha * 16 * e, "16*e*alpha*eta**2", r"16 e \alpha \eta^2"),
        (eta <= 1 / (2 * alpha), "eta <= 1/(2*alpha)", r"\eta \le \frac{1}{2 \alpha}"),
        (Eq(t, n), "t = n", "t = n"),
        (1 / sqrt(n), "1/sqrt(n)", r"\frac{1}{\sqrt{n}}"),
        (n ** Fraction(1, 3), "n**(1/3)", "n^{1/3}"),
        (3 * 2**t, "3*2**t", r"3 \cdot 2^t"),
        (m / 2**t, "m/2**t", r"\frac{m}{2^t}"),
        (sp.Rational(99, 100) * t, "0.99*t", "0.99 t"),
        (eta[j] ** 2, "eta[j]**2", r"\eta_j^2"),
        (2 * M * t, "2*M*t", "2 M t"),
        (named("Opt", n) * t, "t*Opt", r"t \cdot \mathrm{Opt}"),
        (Min(1, t), "Min(1, t)", r"\min\{1, t\}"),
        (neighbour(x(t + 1, m), i), "neighbour(x(t + 1, m), i)", r"\mathbf{x}_m^{t+1,(i)}"),
        (dist(u, v - u), "dist(u, v - u)", r"\|\mathbf{u} - (\mathbf{v} - \mathbf{u})\|"),
        (along(grad(u), j), "along(grad(u), j)", r"\nabla_j L_S(\mathbf{u}) \mathbf{e}_j"),
        (average(w(k), (k, 1, t)), "average(w(k), (k, 1, t))", r"\frac{1}{t} \sum_{k=1}^t \mathbf{w}_k"),
        (steps**2, "Sum(eta[j], (j, 1, t))**2", r"\biggl( \sum_{j=1}^t \eta_j \biggr)^2"),
        (bk.Parameter("β_max"), "β_max", r"\beta_{\mathrm{max}}"),
    ],
)
def test_a_formula_prints_as_it_is_written_in_a_paper(formula, plain, typeset):
    assert text(formula) == plain
    assert latex(formula) == typeset


def test_a_sum_does_not_swallow_the_factor_after_it():
    printed = latex(steps * Product(1 + eta[k], (k, 1, t)))
    assert printed == r"\biggl( \sum_{j=1}^t \eta_j \biggr) \prod_{k=1}^t (1 + \eta_k)"


def test_letters_rename_parameters_and_operators():
    letters = {"alpha": "L", "L": "F", "L_S": "F_S", "t": "T", "eta": r"\eta_0"}
    assert latex(alpha * L(w(t)), letters) == r"L F(\mathbf{w}_T)"
    assert latex(E_A(L_S(w(1))), letters) == r"\mathbb{E}_A[F_S(\mathbf{w}_1)]"
    assert latex(eta[j], letters) == r"{\eta_0}_j"
    assert text(alpha * L(w(t)), letters) == "L*F(w(T))"


def test_each_named_part_is_defined_once_before_its_use():
    rho = named("rho", 1 / M)
    assert [text(each) for each in definitions(E(L(w(t))) <= rho * M, rho < 1)] == [
        "M = 2*(1 - 2*alpha*eta)",
        "rho = 1/M",
    ]


@pytest.mark.parametrize(
    "theorem", [each for each in bk.theorems() if each.claim is not None], ids=lambda each: each.id
)
def test_the_text_of_a_claim_can_be_typed_back_in(theorem):
    claim = unnamed(theorem.claim)
    typed = sp.parse_expr(text(claim), vars(notation) | theorem.parameters)
    assert all(sp.expand(a - b) == 0 or sp.simplify(a - b) == 0 for a, b in zip(typed.args, claim.args, strict=True))


formulas = st.recursive(
    st.sampled_from([n, t, eta, e, *map(sp.Rational, ["2", "6", "-3", "1/2", "-2/3", "99/100"])]),
    lambda parts: st.one_of(
        st.builds(sp.Add, parts, parts),
        st.builds(sp.Mul, parts, parts),
        st.builds(sp.Pow, parts, st.sampled_from([-2, -1, 2, sp.S.Half, -sp.S.Half, t, -t, 1 - t])),
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(formulas.filter(lambda formula: not formula.has(sp.zoo, sp.nan)))
def test_reordering_keeps_the_value(formula):
    at = {n: 7, t: 3, eta: sp.Rational(5, 13)}
    typed = sp.parse_expr(text(formula), {**vars(notation), "I": sp.I})
    assert complex(typed.subs(at)) == pytest.approx(complex(formula.subs(at)), rel=1e-9)
    assert latex(formula).count("{") == latex(formula).count("}")


def test_text_stays_text():
    assert latex_text("a_b 5% & #1 \\x {y}") == r"a\_b 5\% \& \#1 \textbackslash{}x \{y\}"
    assert latex_text("η ≤ 2/L̃, Poincaré--中") == r"\ensuremath{\eta} \ensuremath{\le} 2/\~{L}, Poincar\'{e}-{}-U+4E2D"
    assert markdown_text("a|b <i>\n*c*") == r"a\|b \<i\> \*c\*"
    assert printable("\x1b[31mred\r\n") == "\\x1b[31mred\\r\n"


@pytest.mark.parametrize(
    ("value", "plain", "typeset"),
    [
        (0.123456, "0.1235", "$0.1235$"),
        (3.58671e-5, "3.587e-5", r"$3.587 \times 10^{-5}$"),
        (1e12, "1e12", "$10^{12}$"),
        (-0.00084312, "-8.431e-4", r"$-8.431 \times 10^{-4}$"),
        (float("inf"), "inf", r"$\infty$"),
    ],
)
def test_numbers_have_four_digits(value, plain, typeset):
    assert (as_text([Number(value)]), as_latex([Number(value)])) == (plain, typeset)


def test_a_long_display_breaks_at_its_relation_and_not_inside_a_bracket():
    assert broken(r"a + b + c \le d + e + (f + g + h)", room=18) == ["a + b + c", r"\le d + e", "+ (f + g + h)"]


def test_what_is_assumed_of_the_mean_is_said_once():
    assumes = [bk.Composite(), bk.Convex(of="risk"), bk.Nonnegative(), bk.Smooth(alpha, of="risk")]
    written = bk.Theorem("mine", assumes=assumes, claim=L_S(u) <= alpha)._repr_markdown_()
    assert r"nonnegative; convex and $\alpha$-smooth in the mean over the sample, with any" in written


def test_a_theorem_renders_in_a_notebook():
    theorem = bk.theorem("rcd-6a").replace(title="a_b")
    assert r"**rcd-6a: a\_b**" in theorem._repr_markdown_()
    assert r"$\eta_j \le 2/\widetilde{L}$" in theorem._repr_markdown_()
    assert r"\textbf{rcd-6a: a\_b}" in theorem._repr_latex_()
