"""Runs a user's file, and finds what it defines. A definition that raises does not take the others with it."""

from __future__ import annotations
import __future__

import ast
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from boundkit.errors import InputError, unknown
from boundkit.statements.theorem import Theorem

Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Fault:
    """A definition that gave no theorem."""

    name: str  # the id or the variable, as far as the source shows it
    reason: str  # with the file and the line


class UserFile:
    """A file that has been run. `foreign` tells the theorems that it has only looked up."""

    def __init__(self, path: str, foreign: Callable[[Theorem], bool]) -> None:
        if not Path(path).is_file():
            raise InputError(f"There is no file {path}.")
        self.path, self._foreign = path, foreign
        self.faults: list[Fault] = []
        self._own: list[Theorem] = []  # in the order of definition, with those whose variable was used again
        self._imported: set[int] = set()
        with _as_module(path) as module:
            self.variables: dict[str, object] = vars(module)
            try:
                tree = ast.parse(Path(path).read_bytes(), path)
                self._flags = compile(tree, path, "exec", dont_inherit=True).co_flags & _POSTPONED
                for statement in tree.body:
                    self._run(statement)
            except (Exception, SystemExit) as error:  # its exit status would read as a verdict
                raise InputError(self.faults[0].reason if self.faults else self._placed(error)) from error

    def theorems(self) -> tuple[list[Theorem], list[Fault]]:
        """Its own theorems in order, or else those that it imports. A second one with the same id is a fault."""
        held = [each for value in self.variables.values() for each in _within(value)]
        kept = {each.id for each in held}
        own = [each for each in self._own if each.id not in kept or any(each is other for other in held)]
        found: dict[str, Theorem] = {}
        faults = list(self.faults)
        for each in own or ([] if faults else held):
            if found.setdefault(each.id, each) != each:
                reason = f"{self.path}: two different theorems have the id {each.id!r}. Give the second its own."
                faults.append(Fault(each.id, reason))
        if not found:
            raise self._lacks("theorem")
        return list(found.values()), faults

    def theorem(self, name: str) -> Theorem:
        """The theorem in this variable, or else with this id. With no name, the only one."""
        variables = self._of(Theorem)
        if name in variables:
            return variables[name]
        found, faults = self.theorems()
        ids = {each.id: each for each in found}
        if name in ids:
            return ids[name]
        if faults:
            raise InputError(next((each for each in faults if each.name == name), faults[0]).reason)
        if name:
            raise InputError(f"{self.path}: {unknown('theorem', name, {*variables, *ids})}")
        if len(found) > 1:
            raise self._several(list(ids))
        return found[0]

    def name_of(self, theorem: Theorem) -> str:
        """A `file.py:name` that finds it again and is easy to type, or else the file alone."""
        names = (each for each in (theorem.id, *self._of(Theorem)) if re.fullmatch(r"[\w.:+-]{1,60}", each, re.ASCII))
        return next((f"{self.path}:{each}" for each in names if self.theorem(each) == theorem), self.path)

    def one(self, name: str, kind: type[Kind]) -> Kind:
        """The object of this kind in this variable. With no name, the only one."""
        found, what = self._of(kind), kind.__name__.lower()
        if not found or (self.faults and name not in found):
            raise self._lacks(what)
        if not name and len(found) > 1:
            raise self._several(list(found))
        if name and name not in found:
            raise InputError(f"{self.path}: {unknown(what, name, found)}")
        return found[name or next(iter(found))]

    def _run(self, statement: ast.stmt) -> None:
        before = dict(self.variables)
        try:
            self._execute(statement)
        except Exception as error:
            if not _is_definition(statement):  # it may have left anything half done
                raise
            for name in _bound_by(statement):  # so that nothing is built on an earlier value
                self.variables.pop(name, None)
            if not self._run_each_of_list(statement):
                self.faults.append(Fault(_name_in(statement), self._placed(error)))
        if isinstance(statement, ast.Import | ast.ImportFrom):
            self._imported |= {id(value) for name, value in self.variables.items() if before.get(name) is not value}
        for value in self.variables.values():
            if id(value) not in self._imported and not (isinstance(value, Theorem) and self._foreign(value)):
                self._keep(value)

    def _execute(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.Expr):  # a theorem needs no variable
            self._keep(self._value_of(statement.value))
        else:
            exec(compile(ast.Module([statement], []), self.path, "exec", self._flags, True), self.variables)

    def _value_of(self, expression: ast.expr) -> object:
        return eval(compile(ast.Expression(expression), self.path, "eval", dont_inherit=True), self.variables)

    def _run_each_of_list(self, statement: ast.stmt) -> bool:
        """Saves the sound members of a list of theorems. Says whether a fault was found among them."""
        value, known = getattr(statement, "value", None), len(self.faults)
        for member in value.elts if isinstance(value, ast.List | ast.Tuple) and _calls(value) else ():
            try:
                self._keep(self._value_of(member))
            except Exception as error:
                self.faults.append(Fault(_name_in(member), self._placed(error)))
        return len(self.faults) > known

    def _keep(self, value: object) -> None:
        known = {*map(id, self._own)}
        self._own += {id(each): each for each in _within(value) if id(each) not in known}.values()

    def _of(self, kind: type[Kind]) -> dict[str, Kind]:
        return {name: value for name, value in self.variables.items() if isinstance(value, kind)}

    def _placed(self, error: BaseException) -> str:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == self.path]
        place = f"{self.path}, line {lines[-1]}" if lines else self.path
        return f"{place}: {error if isinstance(error, InputError) else f'{type(error).__name__}: {error}'}"

    def _lacks(self, what: str) -> InputError:
        remedy = "Assign one to a name at the top level of the file."
        return InputError(self.faults[0].reason if self.faults else f"{self.path} defines no {what}. {remedy}")

    def _several(self, names: list[str]) -> InputError:
        return InputError(f"{self.path} defines {', '.join(names)}. Name one, as in {self.path}:{names[0]}.")


_POSTPONED = __future__.annotations.compiler_flag


@contextmanager
def _as_module(path: str) -> Iterator[ModuleType]:
    """A module that cannot be imported afterwards, so that what it defines travels to workers with its code."""
    folder = str(Path(path).resolve().parent)
    if folder not in sys.path:
        sys.path.append(folder)  # so that it can import the files beside it
    module = ModuleType("<user file>")
    module.__file__, module.__package__ = path, ""
    outer = sys.modules.get(module.__name__)
    sys.modules[module.__name__] = module
    try:
        with redirect_stdout(sys.stderr):  # standard output is for the result
            yield module
    finally:
        with suppress(KeyError):
            del sys.modules[module.__name__]
        if outer is not None:
            sys.modules[module.__name__] = outer


def _within(value: object, depth: int = 3) -> Iterator[Theorem]:
    """The theorem, or those in a list, a tuple or a dictionary."""
    if isinstance(value, Theorem):
        yield value
    elif depth and isinstance(value, list | tuple | dict):
        for member in value.values() if isinstance(value, Mapping) else value:
            yield from _within(member, depth - 1)


def _calls(node: ast.AST) -> list[ast.Call]:
    """The calls that make a theorem, to judge by their looks."""

    def makes(call: ast.Call) -> bool:
        name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
        return name == "Theorem" or (name == "replace" and not call.args)

    return [each for each in ast.walk(node) if isinstance(each, ast.Call) and makes(each)]


def _is_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return bool(_calls(statement)) or all(isinstance(each, ast.Name | ast.Tuple) for each in statement.targets)
    return isinstance(statement, ast.AnnAssign | ast.ClassDef | ast.FunctionDef) or bool(_calls(statement))


def _bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ClassDef | ast.FunctionDef):
        return [node.name]
    if isinstance(node, ast.comprehension):
        return []
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return [node.id]
    return [name for child in ast.iter_child_nodes(node) for name in _bound_by(child)]


def _name_in(node: ast.stmt | ast.expr) -> str:
    ids = [
        each for call in _calls(node) for each in (*call.args[:1], *(k.value for k in call.keywords if k.arg == "id"))
    ]
    typed = [each.value for each in ids if isinstance(each, ast.Constant) and isinstance(each.value, str)]
    return next(filter(None, [*typed, *_bound_by(node)]), f"line {node.lineno}")
