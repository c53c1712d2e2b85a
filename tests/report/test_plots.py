import math
import shutil
import subprocess
import sys

import numpy as np
import pytest

import boundkit as bk
from boundkit.notation import L_S, E, L, alpha, dist, eta, t, w, w_S

HALF_SQUARE = bk.Problem([[1]], [0], loss=bk.losses.LeastSquares(), start=[1])
SAGA_AT = {"n": 1000, "t": 5000, "alpha": 0.25, "train_risk": 0.3, "initial_risk": 0.69}
DESCENT = bk.Theorem("descent", algorithm=bk.GD(step=eta), where=[t >= 2], claim=E(L(w(t + 1))) <= 1 / t**4)


def lines(figure):
    return {line.get_label(): np.array(line.get_data(), dtype=float) for line in figure.axes[0].lines}


def words(figure):
    return " ".join(f"{figure.get_suptitle()} {figure.get_supxlabel()}".split())


def test_a_run_shows_both_sides_and_where_the_claim_fails():
    figure = bk.plot_run(DESCENT, HALF_SQUARE, {"t": 4, "eta": 0.4, "n": 1})
    drawn = lines(figure)
    risks = [math.nan, 0.36**2 / 2, 0.36**3 / 2, 0.36**4 / 2]
    assert drawn["measured"] == pytest.approx(np.array([[1, 2, 3, 4], risks]), nan_ok=True)
    assert drawn["bound"][1] == pytest.approx([math.nan, 1 / 16, 1 / 81, 1 / 256], nan_ok=True)
    assert drawn["violated"][0].tolist() == [2, 3, 4]
    assert "1 of 4 points inapplicable; at t = 1: The condition t >= 2 fails" in words(figure)
    assert "false as printed" not in words(figure)


def test_bands_cover_a_known_mean():
    # At n = 1 and η = 1/2, w after t steps is (1 − 2^−t)·y. The risk is (w² + 2/3)/2, and the mean of y² is 2/3.
    problem = bk.Problem([[1], [1], [1]], [1, -1, 0], loss=bk.losses.LeastSquares())
    claim = bk.Theorem("level", algorithm=bk.SGD(step=eta), claim=E(L(w(t + 1))) <= 1)
    figure = bk.plot_run(claim, problem, {"n": 1, "t": 4, "eta": 0.5}, points=2, exact=False, runs=400)
    corners = figure.axes[0].collections[1].get_paths()[0].vertices
    for steps in (2, 4):
        band = corners[corners[:, 0] == steps, 1]
        assert band.min() < (1 + (1 - 0.5**steps) ** 2) / 3 < band.max() < band.min() + 0.1


def test_parameters_that_are_chosen_stay_the_same_along_the_run():
    problem = bk.Problem([[1], [0.5]], [1, 0], loss=bk.losses.LeastSquares())
    claim = bk.Theorem("shrinking", algorithm=bk.GD(step=eta), where=[eta <= 1 / t], claim=E(L(w(t))) <= eta)
    bounds = lines(bk.plot_run(claim, problem, {"n": 1, "t": 10}))["bound"][1]
    assert bounds.min() == bounds.max() <= 0.1


def test_a_bound_stops_where_its_condition_fails():
    figure = bk.plot_bound("vr-6.1", "eta", [1, 0.1, 2, 3], **SAGA_AT)
    at_one = 8 * math.e * 0.25 * 9 / 1000 * 1500 + 16 * math.e * 0.25 * 0.69
    expected = [[0.1, 1, 2, 3], [at_one / 100, at_one, 4 * at_one, math.nan]]
    assert lines(figure)["bound"] == pytest.approx(np.array(expected), nan_ok=True)
    assert "eta <= 1/(2*alpha)" in words(figure)


def test_both_plots_say_that_a_statement_is_refuted():
    for figure in (
        bk.plot_run("rcd-8", HALF_SQUARE, {"n": 100, "t": 4, "eta": 2, "gamma": 1}),
        bk.plot_bound("rcd-2a", "t", range(1, 4), n=100, d=3, eta="1/j", G1=1, alpha_coord=1),
    ):
        assert "(false as printed)" in figure.get_suptitle()
        assert "Its repair is rcd-" in words(figure)


def test_a_title_stays_text():
    figure = bk.plot_bound(DESCENT.replace(title="$\\frac{ $ 5%_ \x1b[0m"), "t", [2, 3])
    assert figure.get_suptitle() == r"descent: $\frac{ $ 5%_ \x1b[0m"
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bk.plot_run("vr-3.3", HALF_SQUARE), "does not depend on t"),
        (lambda: bk.plot_run("vr-6.1", HALF_SQUARE, {"eta": 3}), "The condition eta <= "),
        (lambda: bk.plot_run("vr-6.1", HALF_SQUARE, points=1), "`points`"),
        (lambda: bk.plot_bound("vr-6.1", "eta", [3, 4], **SAGA_AT), "needs eta <= "),
        (lambda: bk.plot_bound("vr-6.1", "etta", [1, 2], **SAGA_AT), "Did you mean 'eta'"),
        (lambda: bk.plot_bound("vr-6.1", "eta", 0.1, **SAGA_AT), "at least two numbers"),
        (lambda: bk.plot_bound("vr-6.1", "eta", range(1, 5000), **SAGA_AT), "the limit is"),
        (lambda: bk.plot_bound("vr-6.1", "t", [1, 2], **SAGA_AT), "axis of the plot"),
        (lambda: bk.plot_bound("vr-6.1", "eta", [1, 2], n=10, t=10), "Give alpha, initial_risk, train_risk"),
        (lambda: bk.plot_bound("vr-6.1", "eta", [1, 2], **{**SAGA_AT, "n": [5, 6]}), "varies one parameter"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(bk.InputError, match=message):
        call()


def test_plotting_leaves_pyplot_alone():
    script = (
        f"import sys, boundkit as bk; bk.plot_bound('vr-6.1', 'eta', [1, 2], **{SAGA_AT})._repr_png_();"
        "print('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize("claim", [L(w(t + 1)) >= 1 / (100 * t), 1 / (100 * t) <= L(w(t + 1))])
def test_a_lower_bound_is_drawn_as_the_bound(claim):
    theorem = bk.Theorem("mine", algorithm=bk.GD(step=eta), claim=claim)
    problem = bk.Problem([[1]], [0], bk.losses.LeastSquares(), start=[1])
    lines = bk.plot_run(theorem, problem, {"n": 1, "t": 2, "eta": 0.5}, points=2).axes[0].lines
    assert {line.get_label(): line.get_ydata()[-1] for line in lines} == {"lower bound": 1 / 200, "measured": 1 / 32}
    (line,) = bk.plot_bound(theorem, "t", [1, 4]).axes[0].lines
    assert line.get_ydata() == pytest.approx([1 / 100, 1 / 400])


def test_a_single_place_where_a_condition_fails_is_shaded():
    (shade,) = bk.plot_bound("vr-6.1", "eta", [0.5, 1, 2, 4], **{**SAGA_AT, "alpha": 0.25}).axes[0].collections
    assert [path.get_extents().intervalx.tolist() for path in shade.get_paths()] == [[3, 4]]


def legend(figure):
    return [each.get_text() for each in figure.axes[0].get_legend().get_texts()]


@pytest.mark.parametrize(
    ("letter", "label", "measured"), [("K", "$K$", r"F(\mathbf{w}_{K+1})"), (r"\mine", "$t$", r"L(\mathbf{w}_{t+1})")]
)
def test_the_axes_are_in_the_theorems_own_letters(letter, label, measured):
    axes = bk.plot_bound(DESCENT.replace(letters={"t": letter, "L": "F"}), "t", [2, 3]).axes[0]
    assert axes.get_xlabel() == label
    assert axes.get_ylabel() == rf"bound on $\mathrm{{\mathbb{{E}}}}[{measured}]$"


@pytest.mark.skipif(not shutil.which("pdffonts"), reason="pdffonts is not installed")
def test_a_pdf_embeds_its_fonts_and_none_is_type_3(tmp_path):
    bk.plot_bound(DESCENT, "t", [2, 3]).savefig(tmp_path / "plot.pdf")
    fonts = subprocess.run(["pdffonts", tmp_path / "plot.pdf"], capture_output=True, text=True).stdout.splitlines()[2:]
    assert fonts
    assert all("TrueType" in each and each.split()[-5] == "yes" for each in fonts)


def test_points_are_spaced_as_their_axis_is():
    for grid, scale in (([2, 20, 200, 2000], "log"), (range(2, 2000, 200), "linear")):
        assert bk.plot_bound(DESCENT, "t", grid).axes[0].get_xscale() == scale
    places = lines(bk.plot_bound(DESCENT, "t", [2, 2**50], log=True))["bound"][0]
    assert places == pytest.approx(2.0 ** np.arange(1, 51))
    figure = bk.plot_run(DESCENT, HALF_SQUARE, {"t": 27, "eta": 0.5, "n": 1}, points=4, log=True)
    assert (figure.axes[0].get_xscale(), lines(figure)["bound"][0].tolist()) == ("log", [1, 3, 9, 27])


def test_several_bounds_each_take_their_own_values():
    other = DESCENT.replace(id="$other", assumes=[bk.Smooth(alpha)], claim=DESCENT.lhs <= alpha / t)
    figure = bk.plot_bound([DESCENT, other], "t", [2, 4], alpha=8)
    assert {name: line[1].tolist() for name, line in lines(figure).items()} == {
        "descent": [1 / 16, 1 / 256],
        r"\$other": [4, 2],
    }
    with pytest.raises(bk.InputError, match="Did you mean 'alpha'"):
        bk.plot_bound([other, DESCENT], "t", [2, 4], alpha=8, alpa=1)


def test_several_methods_along_a_run():
    methods = {name: DESCENT.replace(algorithm=bk.GD(step=step)) for name, step in (("slow", 0.5), ("fast", 0.75))}
    drawn = lines(bk.plot_run(methods, HALF_SQUARE, {"t": 2, "n": 1}, points=2))
    assert [drawn[f"{name}: measured"][1, -1] for name in methods] == [1 / 32, 1 / 512]


def test_the_worst_cases_of_several_methods():
    # With the step h/α, the worst gap after t steps is α‖w₁ − w*‖²/(4th + 2).
    def cases(h):
        claim = L_S(w(t + 1)) - L_S(w_S) <= dist(w(1), w_S) ** 2 / t
        theorem = bk.Theorem(f"h = {h}", algorithm=bk.GD(step=h), assumes=[bk.Convex(), bk.Smooth(alpha)], claim=claim)
        return [bk.worst_case(theorem, {"t": steps, "alpha": 1}) for steps in (1, 2)]

    figure = bk.plot_worst([*cases(1), *cases(0.5)])
    assert legend(figure) == ["h = 1", "h = 0.5"]
    assert np.array([lines(figure)[name][1] for name in legend(figure)]) == pytest.approx(
        1 / np.array([[6, 10], [4, 6]]), rel=1e-4
    )
