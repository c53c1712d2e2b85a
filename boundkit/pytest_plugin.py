"""The pytest plugin. pytest loads it in every project that has boundkit installed, so the library is imported late."""

from __future__ import annotations

import os
import shlex
import textwrap
from argparse import ArgumentTypeError
from collections.abc import Callable, Generator, Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from boundkit.problems.problem import Problem
    from boundkit.search.property import Trial
    from boundkit.search.space.strategies import Losses
    from boundkit.statements.theorem import Theorem

_EXAMPLES = 200
_IF_PROVED, _IF_OPEN = 6, 30  # for a statement of `--boundkit`. Beside a proof, they only cross-check the prover.


def property_test(
    theorem: Theorem | str,
    *,
    loss: Losses = None,
    problems: SearchStrategy[Problem] | None = None,
    examples: int = _EXAMPLES,
) -> Callable[[object, pytest.FixtureRequest], None]:
    """A test that checks the theorem on random instances. Write `test_mine = bk.property_test(mine)`.

    `loss` and `problems` are those of `boundkit.strategies.instances`. `--boundkit-examples` overrides `examples`.
    """
    from boundkit.checking.check import require_count
    from boundkit.statements import catalogue

    require_count("examples", examples, least=1)
    run, marks = _test_of(catalogue.theorem(theorem), examples, loss, problems)

    def test(pytestconfig: object, request: pytest.FixtureRequest) -> None:  # in a class, the first is `self`
        run(request.node)

    for mark in marks:
        mark(test)
    return test


def _test_of(
    statement: Theorem, examples: int, loss: Losses = None, problems: SearchStrategy[Problem] | None = None
) -> tuple[Callable[[pytest.Item], None], list[pytest.MarkDecorator]]:
    """What runs the test, and its marks."""
    from boundkit.proving.verify import stored_proof
    from boundkit.search.property import trial
    from boundkit.search.space.strategies import instances
    from boundkit.statements import catalogue
    from boundkit.witnesses.witness import Witness

    def replays(item: pytest.Item) -> None:
        witness = Witness.load(str(statement.witness), statement)
        if witness.result.verdict == "violated":
            pytest.fail(_wrapped(witness), pytrace=False)

    def holds(item: pytest.Item) -> None:
        if (proof := stored_proof(statement)) is not None and proof.verdict != "proved":
            pytest.fail(_wrapped(f"The stored proof of {statement.id} does not hold. {proof.reason}"), pytrace=False)
        seed, count = item.config.getoption("boundkit_seed"), item.config.getoption("boundkit_examples")
        seen = trial(statement, drawing, count or examples, seed)
        if seen.violations or not seen.enough:
            options = f"--boundkit-seed={seed} --boundkit-examples={seen.examples}"
            lines = [*map(_wrapped, _complaints(statement, seen)), f"Repeat it: pytest {_selector(item)} {options}"]
            pytest.fail("\n\n".join(lines), pytrace=False)

    if statement.claim is None:
        reason = f"{statement.id} is for display only: it has no explicit constants"
        return holds, [pytest.mark.boundkit, pytest.mark.skip(reason=reason)]
    drawing = instances(statement, loss=loss, problems=problems)
    if statement.witness is None:
        return holds, [pytest.mark.boundkit]
    repair = catalogue.repair_of(statement)
    reason = "refuted by its stored witness" + (f"; the repair is {repair.id}" if repair else "")
    return replays, [pytest.mark.boundkit, pytest.mark.xfail(reason=reason, raises=pytest.fail.Exception, strict=True)]


def _complaints(theorem: Theorem, seen: Trial) -> Iterator[str]:
    if not seen.violations:
        yield f"{theorem.id} was tested on too few instances to pass. {seen}"
        yield "See that its assumptions and conditions can be met, or pass problems= that meet them."
        return
    simplest, largest = seen.violations[-1], seen.largest
    yield f"{theorem.id} is refuted."
    yield f"Simplest violation: {simplest}"
    if largest is not simplest:
        yield f"Largest violation: {largest}"


def _wrapped(words: object) -> str:
    from boundkit.notation.printing.escape import printable

    return textwrap.fill(printable(str(words)), 100, break_long_words=False, break_on_hyphens=False)


def _selector(item: pytest.Item) -> str:
    """The arguments that select this test alone."""
    if isinstance(item, _Statement):
        selected = [f"--boundkit-select={name}" for name in _names(item.config)]
        return shlex.join([*(selected or ["--boundkit"]), "-k", item.name])
    file = os.path.relpath(item.path, item.config.invocation_params.dir)
    return shlex.quote(f"{file}::{item.nodeid.partition('::')[2]}")


class _Statement(pytest.Item):
    test: Callable[[pytest.Item], None]

    def runtest(self) -> None:
        self.test(self)

    def reportinfo(self) -> tuple[str, int, str]:
        return __file__, 0, self.name


class _Catalogue(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        from boundkit.errors import InputError
        from boundkit.statements import catalogue

        try:
            statements = catalogue.theorems(*_names(self.config))
        except InputError as error:
            raise self.CollectError(_wrapped(error)) from None
        for each in statements:
            # With the id spelled out, pytest reads its brackets as it does in the list of last failures.
            name = f"statement[{each.id}]"
            item = _Statement.from_parent(self, name=name, nodeid=f"{self.nodeid}::{name}")
            item.test, marks = _test_of(each, _IF_PROVED if each.proof else _IF_OPEN)
            for mark in marks:
                item.add_marker(mark)
            yield item


def _names(config: pytest.Config) -> list[str]:
    """What is selected: by the option, or as a file on the command line that is not named like one of tests."""
    files = (each for each in config.args if each.endswith(".py") and config.getoption("boundkit"))
    tests = config.getini("python_files")
    papers = [each for each in files if not any(PurePath(each).match(pattern) for pattern in tests)]
    return [*config.getoption("boundkit_select"), *papers]


def _whole_from(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"expected a whole number from {least}, not {text[:40]!r}")
        return int(text)

    return read


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("boundkit").addoption
    add("--boundkit", action="store_true", help="Also test every statement of the catalogue, or of the given paper.py.")
    add("--boundkit-select", action="append", default=[], metavar="NAME", help="Test this id, topic or file.py alone.")
    add("--boundkit-seed", type=_whole_from(0), default=0, metavar="N", help="The seed of the random instances.")
    add("--boundkit-examples", type=_whole_from(1), metavar="N", help="How many instances to check for each theorem.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "boundkit: tests a theorem, on random instances or at its stored witness")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if isinstance(collector, pytest.Session) and any(map(collector.config.getoption, ("boundkit", "boundkit_select"))):
        report.result.append(_Catalogue.from_parent(collector, name="catalogue", nodeid="catalogue"))
    return report
