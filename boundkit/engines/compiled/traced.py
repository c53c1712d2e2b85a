"""The kernel of a program.

Only the emitted function is compiled for a new method. The loop over runs calls it by its address, and it calls the
oracle by its address in turn, so those two are compiled once for all methods.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import cache, partial
from itertools import accumulate

import numba
import numpy as np

from boundkit.arithmetic.arrays import FloatArray, IntArray
from boundkit.binding.procedure import Traced
from boundkit.engines.compiled import oracle
from boundkit.engines.compiled.emit import Emitted, emitted
from boundkit.engines.compiled.kernels import Block, Kernel, KernelPlan, Run
from boundkit.jit.compiler import address_of
from boundkit.jit.marks import call_at, reference
from boundkit.methods.program import Places
from boundkit.problems.objective import Data
from boundkit.problems.problem import Problem

# The addresses of the emitted function and of the oracle's two, each draw's first slot, and the start's inputs.
Shared = tuple[int, int, int, IntArray, FloatArray]

_WHOLE, _REAL, _VECTOR, _MATRIX = numba.int64, numba.float64, numba.float64[::1], numba.float64[:, ::1]
_ARGUMENTS = (*[_WHOLE] * 6, _MATRIX, numba.int32[::1], _VECTOR, _VECTOR, _WHOLE[::1], _WHOLE[:, ::1], _MATRIX, _VECTOR)
_types: dict[Hashable, numba.types.Type] = {}


def traced_plan(procedure: Traced, problem: Problem, n: int, cost: int) -> KernelPlan:
    code, analysis = emitted(procedure.layout), procedure.analysis
    shared = (
        *_addresses(code, _type_of(problem.data)),
        np.array([0, *accumulate(procedure.widths)]),
        _inputs(procedure, analysis.start_inputs, np.zeros(1, dtype=int)),
    )
    rows, inputs = procedure.rows + code.buffers + code.tables * n, partial(_inputs, procedure, analysis.step_inputs)
    return KernelPlan(_KERNEL, cost, rows, code.shuffles * n, shared, inputs=inputs)


def _type_of(data: Data) -> numba.types.Type:
    """`numba.typeof` takes longer than a short run."""
    key = tuple((each.dtype, each.flags.num) for each in data if isinstance(each, np.ndarray))
    return _types.get(key) or _types.setdefault(key, numba.types.CPointer(numba.typeof(data)))


@cache
def _addresses(code: Emitted, data: numba.types.Type) -> tuple[int, int, int]:
    return (
        address_of(code.function, data, *_ARGUMENTS),
        address_of(oracle.add_example, data, _MATRIX, _WHOLE, _WHOLE, _REAL, _WHOLE, _WHOLE),
        address_of(oracle.prox, data, _MATRIX, _WHOLE, _REAL, _WHOLE) if code.takes_prox else 0,
    )


def _inputs(procedure: Traced, roots: Places, times: IntArray) -> FloatArray:
    """By (step, input)."""
    inputs = np.empty((len(times), len(roots)))
    for column, values in enumerate(procedure.clock(roots, times) if len(times) and roots else ()):
        inputs[:, column] = values
    return inputs


def _begin(data: Data, run: Run, shared: Shared, block: Block) -> None:
    _proceed(data, run, shared, Block(-1, block.choices, shared[4], block.losses), 0, 0)


def _proceed(data: Data, run: Run, shared: Shared, block: Block, first: int, last: int) -> None:
    for lane in range(len(run.states)):
        sizes = shared[1], shared[2], run.n, block.time, first, last
        own = run.states[lane], run.samples[lane], run.weights[lane], run.extras[lane * len(run.extras) // 2 :]
        steps = shared[3], block.choices, block.steps, block.losses[: 0 if lane else len(block.losses)]
        call_at(shared[0], (reference(data), *sizes, *own, *steps))


_KERNEL = Kernel(_begin, _proceed)
