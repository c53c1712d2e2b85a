import math
import subprocess
import sys

import numpy as np
import pytest

import boundkit as bk
from boundkit.notation import E, L, eta, t, w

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
