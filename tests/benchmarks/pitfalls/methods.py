"""The methods of the statements in `watched.py` and `held_out.py`."""

import boundkit as bk


class MedianOfThree(bk.Method):
    """Robust aggregation: in each coordinate, the middle one of three clients' gradients."""

    step: bk.Scalar

    def advance(self, f, s):
        a, b, c = (f.grad(s.w, client) for client in range(3))
        low, high = bk.where(a < b, a, b), bk.where(a < b, b, a)
        return bk.State(w=s.w - self.step * bk.where(c < low, low, bk.where(c > high, high, c)))


class Incremental(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w, (f.j - 1) % f.n))


class CyclicSAG(bk.Method):
    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, mean=f.grad(w), table=f.table(lambda i: f.grad(w, i)))

    def advance(self, f, s):
        i = (f.j - 1) % f.n
        g = f.grad(s.w, i)
        mean = s.mean + (g - s.table[i]) / f.n
        return bk.State(w=s.w - self.step * mean, mean=mean, table=s.table.set(i, g))


class StochasticNesterov(bk.Method):
    step: bk.Scalar
    momentum: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, y=w)

    def advance(self, f, s):
        w = s.y - self.step * f.grad(s.y, f.draw())
        return bk.State(w=w, y=w + self.momentum * (w - s.w))


class RMSProp(bk.Method):
    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, v=f.grad(w) ** 2)

    def advance(self, f, s):
        g = f.grad(s.w)
        v = (9 * s.v + g**2) / 10
        return bk.State(w=s.w - self.step * bk.where(v > 0, g / bk.sqrt(v), 0 * g), v=v)


class Delayed(bk.Method):
    """The gradient is two steps old."""

    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, old=w, older=w)

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.older), old=s.w, older=s.old)


class MomentumSGD(bk.Method):
    step: bk.Scalar
    momentum: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, velocity=0 * w)

    def advance(self, f, s):
        velocity = self.momentum * s.velocity + f.grad(s.w, f.draw())
        return bk.State(w=s.w - self.step * velocity, velocity=velocity)


class NormalisedSGD(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        g = f.grad(s.w, f.draw())
        size = bk.sqrt(bk.dot(g, g))
        return bk.State(w=s.w - self.step * bk.where(size > 0, g / size, g))


class SameSampleLookahead(bk.Method):
    """First-order meta-learning: the gradient is taken after one step on the same example."""

    step: bk.Scalar
    inner: bk.Scalar

    def advance(self, f, s):
        i = f.draw()
        return bk.State(w=s.w - self.step * f.grad(s.w - self.inner * f.grad(s.w, i), i))


class GreedyPair(bk.Method):
    """Of two examples, it follows the one with the larger loss."""

    step: bk.Scalar

    def advance(self, f, s):
        a, b = f.draw(), f.draw()
        return bk.State(w=s.w - self.step * bk.where(f.value(s.w, a) > f.value(s.w, b), f.grad(s.w, a), f.grad(s.w, b)))


class ProximalSGD(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=f.prox(s.w - self.step * f.grad(s.w, f.draw()), self.step))


class SharpnessAware(bk.Method):
    step: bk.Scalar
    radius: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w + self.radius * f.grad(s.w)))


class Optimistic(bk.Method):
    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, old=f.grad(w))

    def advance(self, f, s):
        g = f.grad(s.w)
        return bk.State(w=s.w - self.step * (2 * g - s.old), old=g)


class Extragradient(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.grad(s.w - self.step * f.grad(s.w)))


class CyclicCoordinates(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * f.partial(s.w, (f.j - 1) % f.d))


class TwoSteps(bk.Method):
    """Gradient descent with two step sizes in turn."""

    step: bk.Scalar
    other: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - bk.where(f.j % 2 == 1, self.step, self.other) * f.grad(s.w))
