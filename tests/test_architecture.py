import ast
import re
from pathlib import Path

import pytest

import boundkit

ROOT = Path(__file__).parents[1]
# Each part imports only from the parts before it.
ORDER = """
    errors limits files notation arithmetic jit problems losses regularisers methods statements trusted binding parallel
    engines checking calculus witnesses proving search strategies report cli __main__ pytest_plugin
""".split()  # noqa: SIM905
SOURCES = sorted(path for path in (ROOT / "boundkit").rglob("*.py") if path != ROOT / "boundkit" / "__init__.py")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    backward = []
    for path in SOURCES:
        part = path.relative_to(ROOT / "boundkit").parts[0].removesuffix(".py")
        allowed = {f"boundkit.{each}" for each in ORDER[: ORDER.index(part) + 1]}
        allowed |= {"boundkit"} if path.parent.name == "library" else set()  # a method is written as a user would
        ours = {".".join(name.split(".")[:2]) for name in imports(path) if name.split(".")[0] == "boundkit"}
        backward += [(str(path), name) for name in ours - allowed]
    assert backward == []


def test_the_catalogue_uses_the_public_interface_alone():
    public = {"boundkit", *(f"boundkit.notation.{name}" for name in boundkit.notation.__all__)}
    used = {name for path in (ROOT / "theorems").rglob("*.py") for name in imports(path)}
    assert {name for name in used if name.split(".")[0] == "boundkit"} <= public


def test_no_code_knows_a_theorem_by_its_id():
    ids = {each.id for each in boundkit.theorems()}
    general = [path for path in SOURCES if path.name != "papers.py"]  # a figure names the bound that it draws
    constants = (node for path in general for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    assert [node.value for node in constants if isinstance(node, ast.Constant) and node.value in ids] == []


@pytest.mark.parametrize("name", boundkit.__all__)
def test_every_public_name_exists_and_is_in_the_manual(name):
    assert getattr(boundkit, name) is not None
    assert re.search(rf"\b{name}\b", (ROOT / "docs" / "interface.md").read_text(encoding="utf-8"))
