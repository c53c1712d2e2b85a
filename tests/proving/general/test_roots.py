"""What the checker knows of square roots when √t has taken the place of t."""

import pytest
from sympy import Rational

import boundkit as bk
from boundkit.notation import L_S, eta, n, sqrt, t, w
from boundkit.trusted.general.argument import Arrangement
from boundkit.trusted.general.functions import root
from boundkit.trusted.general.premises import scope_of
from boundkit.trusted.general.setting import Setting


def scope_from(least_t):
    theorem = bk.Theorem("mine", algorithm=bk.GD(eta), where=[t >= least_t], claim=L_S(w(t)) <= 1)
    return scope_of(Setting(theorem), Arrangement(roots=((t, t),)))


def is_shown(number, least_t):
    scope = scope_from(least_t)
    return scope.holds(scope.number(number))


@pytest.mark.parametrize(
    "number",
    [
        sqrt(t) - sqrt(t - 1),
        sqrt(t + 1) - sqrt(t),
        1 / sqrt(t - 1) - 1 / sqrt(t),
        1 / sqrt(t) - 1 / sqrt(t + 1),
    ],
    ids=str,
)
def test_roots_keep_their_order(number):
    assert is_shown(number, least_t=2)
    assert not is_shown(-number, least_t=2)


def test_a_least_t_gives_a_least_root_and_no_more():
    """√2 lies between 7/5 and 3/2."""
    assert is_shown(sqrt(t) - Rational(7, 5), least_t=2)
    assert not is_shown(sqrt(t) - Rational(3, 2), least_t=2)
    assert not is_shown(sqrt(t) - Rational(7, 5), least_t=1)


def test_the_bounds_leave_room_for_the_true_root():
    """At t = 2, √(t − 1) is 1, and so lies strictly between 7/10 and 3/4 of √t."""
    assert not is_shown(sqrt(t - 1) - 3 * sqrt(t) / 4, least_t=2)
    assert not is_shown(7 * sqrt(t) / 10 - sqrt(t - 1), least_t=2)


def test_roots_whose_radicands_have_no_order_get_none():
    assert not is_shown(sqrt(t) - sqrt(n), least_t=2)
    assert not is_shown(sqrt(n) - sqrt(t), least_t=2)


def test_a_root_is_not_compared_with_a_negative_number():
    """t − 1 is below the square of −√t, and yet √(t − 1) is not below −√t."""
    scope = scope_from(least_t=2)
    negative = -scope.number(sqrt(t))
    assert not scope.holds(negative - root(scope.region, scope.number(t - 1), [negative]))
