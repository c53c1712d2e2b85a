"""SAGA, SVRG and SGD on `cells`. A term's gradient is a multiple of its row, so a slope stands for it.

A run's `extras` hold pairs: the change in each term of the current example, then the slope of every term at the
reference point, then SAGA's table. They end in the numbers whose logarithms the last losses still lack. The kernels
share `width`, the most terms in one example, and a row's usual length.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from boundkit.engines.compiled.kernels import Block, Kernel, Run
from boundkit.engines.compiled.sparse.cells import (
    G,
    Pair,
    add,
    anchor,
    drawn,
    load,
    ridge_part,
    slopes,
    term_of,
    write_out,
)
from boundkit.problems.losses.table import HEIGHT, IN_PARTS, SLOPE, log1p
from boundkit.problems.objective import Data

Sizes = tuple[int, ...]

ITERATE, NEXT_REFERENCE, TABLE = range(3)  # rows of the state: the second is SVRG's, and from the third on SAGA's
WAITING = 64  # losses whose logarithms are taken together
_PATIENCE = 16  # steps, beside one for each column, after which the iterate is written out lest it lose precision


@cache
def saga_kernel(plain: bool) -> Kernel:
    return _specialised(_saga_begin, _saga_proceed, plain)


@cache
def svrg_kernel(plain: bool) -> Kernel:
    """It also shares the ticks of an epoch and the option. With 0 ticks no epoch ever starts, and it is SGD."""
    return _specialised(_svrg_begin, _svrg_proceed, plain)


def _specialised(begin_either: Callable[..., None], proceed_either: Callable[..., None], plain: bool) -> Kernel:
    def begin(data: Data, run: Run, shared: Sizes, block: Block) -> None:
        begin_either(data, run, shared, plain)

    def proceed(data: Data, run: Run, shared: Sizes, block: Block, first: int, last: int) -> None:
        proceed_either(data, run, shared, block, first, last, plain)

    return Kernel(begin, proceed)


def _find_changes(
    data: Data, run: Run, block: Block, at: int, z: Pair, width: int, scale: float, lag: float, slot: int, plain: bool
) -> None:
    """Compares the slopes with SAGA's table at `slot`, and renews it; or, with no slot, with the reference point's."""
    extras, loss, wanted = run.extras, 0.0, SLOPE | IN_PARTS * plain | HEIGHT * (len(block.losses) > 0)
    for place in range(width):
        (a, weight_a), (b, weight_b) = term_of(data, z[0], place, plain), term_of(data, z[1], place, plain)
        old_a, old_b = (slot + place, slot + place) if slot else (width + a, width + b)
        before_a, before_b = extras[2 * old_a], extras[2 * old_b + 1]
        now_a, now_b, height, rest = slopes(data, run, (a, b), scale, lag, wanted, plain)
        if slot:
            extras[2 * old_a], extras[2 * old_b + 1] = now_a, now_b
        extras[2 * place], extras[2 * place + 1] = weight_a * (now_a - before_a), weight_b * (now_b - before_b)
        loss += weight_a * height
    if wanted & HEIGHT:
        block.losses[at] = loss + ridge_part(data, run.cells, scale, lag)
        if plain:
            extras[len(extras) - WAITING + at % WAITING] = rest


def _add_logarithms(run: Run, block: Block, first: int, at: int, last: int) -> None:
    """Completes the losses of plain examples, when enough of them wait or the stretch ends.

    A logarithm within each step would hold up the next, and cost a sixth of its time.
    """
    if len(block.losses) and ((at + 1) % WAITING == 0 or at + 1 == last):
        start = at - at % WAITING
        losses, waiting = block.losses[start : at + 1], run.extras[len(run.extras) - WAITING :]
        for place in range(max(first - start, 0), len(losses)):
            losses[place] += log1p(waiting[place])


def _add_changes(data: Data, run: Run, z: Pair, width: int, to_u: float, to_g: float, plain: bool) -> None:
    for place in range(width):
        terms = term_of(data, z[0], place, plain)[0], term_of(data, z[1], place, plain)[0]
        add(data, run, terms, (run.extras[2 * place], run.extras[2 * place + 1]), to_u, to_g, plain)


def _saga_begin(data: Data, run: Run, shared: Sizes, plain: bool) -> None:
    width, extras = 1 if plain else shared[0], run.extras
    load(run, ITERATE, data.ridge)
    anchor(data, run, extras[2 * width :], plain)
    for lane in range(len(run.states)):
        for i in range(run.n):
            for place in range(width):
                term = term_of(data, run.samples[lane, i], place, plain)[0]
                extras[2 * (width + len(data.targets) + i * width + place) + lane] = extras[2 * (width + term) + lane]
    for row in range(TABLE, run.states.shape[1]):
        write_out(run, 1.0, 0.0, row)


def _saga_proceed(data: Data, run: Run, shared: Sizes, block: Block, first: int, last: int, plain: bool) -> None:
    """The table holds a ridge's gradient too. So with a ridge the state keeps every φ, and nothing is deferred."""
    width, cells, share, lag, waited = 1 if plain else shared[0], run.cells, 1 / run.n, 0.0, 0
    table = width + len(data.targets)
    for at in range(first, last):
        i, z, eta = block.choices[at, 0], drawn(data, run, block.choices, at, shared[1], table, plain), block.steps[at]
        _find_changes(data, run, block, at, z, width, 1.0, lag, table + i * width, plain)
        if data.ridge == 0:
            lag += eta
        else:
            for lane in range(len(run.states)):
                phi = run.states[lane, TABLE + i]
                for column in range(len(cells)):
                    change, phi[column] = data.ridge * (cells[column, lane] - phi[column]), cells[column, lane]
                    cells[column, lane] -= eta * (change + cells[column, G + lane])
                    cells[column, G + lane] += change * share
        _add_changes(data, run, z, width, lag * share - eta, share, plain)
        if plain:
            _add_logarithms(run, block, first, at, last)
        waited += 1
        if waited > _PATIENCE + len(cells) or at == last - 1:
            write_out(run, 1.0, lag, ITERATE)
            lag, waited = 0.0, 0


def _svrg_begin(data: Data, run: Run, shared: Sizes, plain: bool) -> None:
    load(run, ITERATE, 0.0)
    write_out(run, 1.0, 0.0, NEXT_REFERENCE)


def _svrg_proceed(data: Data, run: Run, shared: Sizes, block: Block, first: int, last: int, plain: bool) -> None:
    """The ridge's gradient at the reference point cancels, and the rest of it shrinks the iterate."""
    width, (_, row_length, ticks, option), scale, lag, waited = 1 if plain else shared[0], shared, 1.0, 0.0, 0
    tick = (block.time + first) % ticks if ticks else 1
    for at in range(first, last):
        z, eta = drawn(data, run, block.choices, at, row_length, 0, plain), block.steps[at]
        _find_changes(data, run, block, at, z, width, scale, lag, 0, plain)
        if tick:
            if ticks and block.choices[at, 1]:
                write_out(run, scale, lag, NEXT_REFERENCE)
                scale, lag = 1.0, 0.0
            shrink = 1 - eta * data.ridge
            scale, lag, waited = shrink * scale, shrink * lag + eta, waited + 1
            if not 1e-9 < abs(scale) < 1e9:
                write_out(run, scale, lag, ITERATE)
                scale, lag = 1.0, 0.0
            _add_changes(data, run, z, width, -eta / scale, 0.0, plain)
        if waited > _PATIENCE + len(run.cells) or at == last - 1 or tick == 0:
            write_out(run, scale, lag, ITERATE)
            scale, lag, waited = 1.0, 0.0, 0
        if tick == 0:
            _start_epoch(data, run, width, option, plain)
        if plain:
            _add_logarithms(run, block, first, at, last)
        tick = 0 if tick + 1 == ticks else tick + 1


def _start_epoch(data: Data, run: Run, width: int, option: int, plain: bool) -> None:
    load(run, NEXT_REFERENCE, 0.0)
    anchor(data, run, run.extras[2 * width :], plain)
    for lane in range(len(run.states)):
        state = run.states[lane]
        for column in range(len(run.cells)):
            entry = state[NEXT_REFERENCE if option == 2 else ITERATE, column]
            run.cells[column, lane] = state[ITERATE, column] = entry
