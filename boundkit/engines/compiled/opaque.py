"""The kernel of a `bk.Algorithm`. Its code is compiled as it stands now, with its indices and its integers tested."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.engines.compiled.kernels import Block, Kernel, Run
from boundkit.jit.marks import allocating
from boundkit.jit.snapshots import Replacements, Snapshot
from boundkit.methods.legacy import algorithm
from boundkit.problems.objective import Data, add_gradient, fit, mean_gradient, ridge_part


class _Sample(NamedTuple):
    """The `f` of `start` and `update`."""

    data: Data
    n: int
    d: int
    sample: IntArray
    weights: FloatArray


def _gradient(f: _Sample, w: FloatArray, i: int) -> FloatArray:
    _require_point(f, w)
    if not 0 <= i < len(f.sample):
        raise IndexError("a position is out of bounds")
    result = w * f.data.ridge
    add_gradient(f.data, w, f.sample[i], 1, result)
    return result


def _full_gradient(f: _Sample, w: FloatArray) -> FloatArray:
    _require_point(f, w)
    return mean_gradient(f.data, f.weights, w)


def _require_point(f: _Sample, w: FloatArray) -> None:
    if w.ndim != 1 or len(w) != f.d:
        raise IndexError("a gradient is taken at a point that does not have d coordinates")


def opaque_kernel(written: algorithm.Algorithm) -> Kernel:
    """Its lanes share the algorithm's fields other than the step."""
    in_floats: Replacements = {algorithm.gradient: _gradient, algorithm.full_gradient: _full_gradient}
    return _kernel(Snapshot(type(written).start, type(written).update, replacements=in_floats))


@lru_cache(maxsize=64)
def _kernel(snapshot: Snapshot) -> Kernel:
    start, update = snapshot.functions

    @allocating
    def begin(data: Data, run: Run, fields: tuple[float, ...], block: Block) -> None:
        for lane in range(len(run.states)):
            start(_Sample(data, run.n, run.states.shape[2], run.samples[lane], run.weights[lane]), run.states[lane])

    @allocating
    def proceed(data: Data, run: Run, fields: tuple[float, ...], block: Block, first: int, last: int) -> None:
        for lane in range(len(run.states)):
            f, state = _Sample(data, run.n, run.states.shape[2], run.samples[lane], run.weights[lane]), run.states[lane]
            for at in range(first, last):
                if lane == 0 and len(block.losses):
                    block.losses[at] = ridge_part(data, state[0]) + fit(data, state[0], f.sample[block.choices[at, 0]])
                update(f, state, block.choices[at], block.time + at, block.steps[at], *fields)

    return Kernel(begin, proceed)
