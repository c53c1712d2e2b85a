"""How wide LaTeX prints, and where a displayed formula breaks. Widths are estimates, in letters of half an em."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import pairwise

LINE = 62  # nine tenths of a line in the standard article class
_SILENT = r"\\(math[a-z]+|text[a-z]*|operatorname|[bB]igg?[lr]?|left|right|widetilde|tilde|bar|hat|allowbreak)\b"
_SIGN = r" (?:[-+=<>]|\\(?:le|ge|leq|geq|lesssim|cdot)\b) "
# The width of each thing that prints, in tenths of an em. The first pattern that matches counts.
_TENTHS = (
    (_SILENT, 0),
    (_SIGN, 13),
    (r"\\(sum|prod|log|exp|min|max|sup|inf)(?![a-z])", 18),
    (r"\\[A-Za-z]+", 6),
    (r"[A-Zmw]", 8),
    (r"\\.|[0-9/]", 5),
    (r"[][(),']", 4),
    (r"[^\0.{}_^ ]", 6),
    (" ", 0),
)
_INNERMOST = re.compile(r"\0\{(?P<top>\.*)\}\{(?P<bottom>\.*)\}|[_^]\{(?P<script>\.*)\}|(?<![\0}])\{(?P<group>\.*)\}")
_RELATIONS = ("=", "<", ">", r"\le", r"\ge", r"\leq", r"\geq", r"\lesssim")
_OPENS, _CLOSES = ("(", "[", r"\{", r"\langle"), (")", "]", r"\}", r"\rangle")


def width(source: str) -> int:
    """Of a formula in display style."""

    def reduced(found: re.Match[str]) -> str:
        if found["top"] is not None:
            return "." * (max(len(found["top"]), len(found["bottom"])) + 3)
        return found["group"] if found["script"] is None else "." * math.ceil(0.65 * len(found["script"]))

    dots = re.sub(r"([_^])(\\[A-Za-z]+(?![A-Za-z{])|[^{\\])", r"\1{\2}", source).replace(r"\frac", "\0")
    for pattern, tenths in _TENTHS:
        dots = re.sub(pattern, "." * tenths, dots)
    while (shorter := _INNERMOST.sub(reduced, dots)) != dots:
        dots = shorter
    return math.ceil(dots.count(".") / 5)


def broken(source: str, room: int = LINE) -> list[str]:
    """The formula in lines. Each ends before the outermost sign that leaves it at least a third full."""
    lines, start, signs = [], 0, list(_signs(source))
    while width(source[start:]) > room and (later := [each for each in signs if each[0] > start]):
        fitting = list(_while_fitting(source, start, later, room)) or later[:1]
        _, end = min(((width(source[start:at]) < room // 3, depth, -at), at) for at, depth in fitting)
        lines.append(source[start:end].strip())
        start = end
    return [*lines, source[start:].strip()]


def narrowest(source: str) -> int:
    """The width of the widest piece that cannot break."""
    ends = [0, *(at for at, _ in _signs(source)), len(source)]
    return max(width(source[start:end]) for start, end in pairwise(ends))


def _while_fitting(source: str, start: int, signs: list[tuple[int, int]], room: int) -> Iterator[tuple[int, int]]:
    for at, depth in signs:
        if width(source[start:at]) > room:
            return
        yield at, depth


def _signs(source: str) -> Iterator[tuple[int, int]]:
    """Each place where a line may end, and how many brackets are open there. A relation counts one less."""
    depth = groups = bars = 0
    for token in re.finditer(rf"{_SIGN}|\\[A-Za-z]+|\\.|.", source):
        depth += (token[0] in _OPENS) - (token[0] in _CLOSES)
        groups += (token[0] in ("{", r"\left", r"\begin")) - (token[0] in ("}", r"\right", r"\end"))
        bars += token[0] == r"\|"
        if not groups and (token[0] == r"\allowbreak" or re.fullmatch(_SIGN, token[0])):
            yield token.start(), depth + bars % 2 - (token[0].strip() in _RELATIONS)
