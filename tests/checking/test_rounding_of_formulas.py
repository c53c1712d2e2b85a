import boundkit as bk


def test_a_loss_that_cancels_to_zero_in_floats_refutes_nothing():
    # At r = 1e-9 this loss is 5e-19, and 0 in floats, while its squared slope is 1e-18.
    problem = bk.Problem([[1]], [0], bk.losses.Formula("sqrt(1+r**2)-1"), start=[1e-9])
    assert bk.check("vr-3.3", problem, exact=False).verdict != "violated"
