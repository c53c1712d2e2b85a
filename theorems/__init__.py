"""The statements of two papers. The repairs and the sharper constants are model-written, and not peer-reviewed."""

import pkgutil
import re
from importlib import import_module
from types import ModuleType

import boundkit as bk


def _members(package: ModuleType) -> list[ModuleType]:
    return [import_module(f"{package.__name__}.{each.name}") for each in pkgutil.iter_modules(package.__path__)]


def _number(file: ModuleType) -> list[str]:
    """Sorts `theorem_2a` before `lemma_10`, and both before an appendix's `lemma_a_1`."""
    _, *parts = re.findall(r"\d+|[a-z]+", file.__name__.rpartition(".")[2])
    return [part.zfill(9) if part.isdigit() else part for part in parts]


# A folder for each source, by the ORDER that it gives itself; its files by their numbers; their statements as written.
_sources = sorted(_members(import_module(__name__)), key=lambda source: getattr(source, "ORDER", float("inf")))
_files = [file for source in _sources for file in sorted(_members(source), key=_number)]
CATALOGUE = tuple(
    dict.fromkeys(each for file in _files for each in vars(file).values() if isinstance(each, bk.Theorem))
)
