"""The methods of the statements in the files beside this one, but for `tuned.py`."""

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


class Signum(bk.Method):
    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, mean=0 * w)

    def advance(self, f, s):
        mean = (s.mean + f.grad(s.w, f.draw())) / 2
        return bk.State(w=s.w - self.step * ((mean > 0) - (mean < 0)), mean=mean)


class Sparsified(bk.Method):
    """Small entries of the gradient are not sent, and no error is fed back."""

    step: bk.Scalar
    threshold: bk.Scalar

    def advance(self, f, s):
        g = f.grad(s.w)
        return bk.State(w=s.w - self.step * bk.where(abs(g) > self.threshold, g, 0 * g))


class Dropout(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        scale = f.coin(0.9) / 0.9
        return bk.State(w=s.w - self.step * scale * f.grad(scale * s.w))


class ForwardDifference(bk.Method):
    """For one dimension."""

    step: bk.Scalar
    width: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * (f.value(s.w + self.width) - f.value(s.w)) / self.width)


class UnevenClients(bk.Method):
    """Of two clients, the first is available a little more often."""

    step: bk.Scalar

    def advance(self, f, s):
        return bk.State(w=s.w - self.step * bk.where(f.coin(0.6), f.grad(s.w, 0), f.grad(s.w, 1)))


class ProxFirst(bk.Method):
    step: bk.Scalar

    def advance(self, f, s):
        near = f.prox(s.w, self.step)
        return bk.State(w=near - self.step * f.grad(near))


class SmoothedSGD(bk.Method):
    """w is a moving average of SGD's iterates."""

    step: bk.Scalar

    def start(self, f, w):
        return bk.State(w=w, raw=w)

    def advance(self, f, s):
        raw = s.raw - self.step * f.grad(s.raw, f.draw())
        return bk.State(w=(99 * s.w + raw) / 100, raw=raw)


class LineSearch(bk.Method):
    """Exact on a quadratic. The gradient's change over one `step` gives the curvature."""

    step: bk.Scalar

    def advance(self, f, s):
        g = f.grad(s.w)
        bend = bk.dot(g, g - f.grad(s.w - self.step * g)) / self.step
        return bk.State(w=s.w - bk.where(bend > 0, bk.dot(g, g) / bend, 0) * g)
