"""The catalogue: a folder for each paper or topic. Repairs and sharper constants are model-written, not peer-reviewed.

A folder's `__init__.py` may give its `ORDER`, and a larger topic that it is `PART_OF`.
"""

import pkgutil
import re
import sys
from importlib import import_module
from types import ModuleType

import boundkit as bk


def _members(package: ModuleType) -> list[ModuleType]:
    return [import_module(f"{package.__name__}.{each.name}") for each in pkgutil.iter_modules(package.__path__)]


def _name(module: ModuleType) -> str:
    return module.__name__.rpartition(".")[2]


def _number(file: ModuleType) -> list[str]:
    """Sorts `theorem_2a` before `lemma_10`, both before an appendix's `lemma_a_1`, and other names by the alphabet."""
    parts = re.findall(r"\d+|[a-z]+", re.sub("^(theorem|lemma|corollary)_", "", _name(file)))
    return [part.zfill(9) if part.isdigit() else part for part in parts]


def _held(file: ModuleType) -> list[bk.Theorem]:
    values = (each for value in vars(file).values() for each in (value if type(value) in (list, tuple) else [value]))
    return [each for each in values if isinstance(each, bk.Theorem)]


def _topics() -> dict[str, tuple[bk.Theorem, ...]]:
    folders = sorted(_members(sys.modules[__name__]), key=lambda folder: getattr(folder, "ORDER", float("inf")))
    files = {folder: sorted(_members(folder), key=_number) for folder in folders}
    # Python lists a module when it has finished, so the file that defines a theorem precedes those that import it.
    finished = [module for name, module in list(sys.modules.items()) if name.startswith(f"{__name__}.")]
    home = {id(each): file for file in reversed(finished) if file not in files for each in _held(file)}
    topics: dict[str, tuple[bk.Theorem, ...]] = {}
    for folder in folders:
        own = dict.fromkeys(each for file in files[folder] for each in _held(file) if home[id(each)] is file)
        for name in filter(None, (getattr(folder, "PART_OF", None), _name(folder))):
            topics[name] = (*topics.get(name, ()), *own)
    return topics


TOPICS = _topics()
CATALOGUE = tuple(dict.fromkeys(each for topic in TOPICS.values() for each in topic))
