"""Users' text stays text: in the terminal, in LaTeX and in Markdown."""

from __future__ import annotations

import re
import unicodedata

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi "  # noqa: SIM905
        "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split(),
        strict=True,
    )
)
_MATH = {
    **{letter: f"\\{name}" for letter, name in GREEK.items()},
    **{digit: f"{{}}_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: f"{{}}^{value}" for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{"≤": r"\le", "≥": r"\ge", "≲": r"\lesssim", "≍": r"\asymp", "≈": r"\approx", "−": "-"},
    **{"±": r"\pm", "×": r"\times", "·": r"\cdot", "√": r"\surd", "∞": r"\infty", "∇": r"\nabla", "∈": r"\in"},
    **{"‖": r"\|", "⟨": r"\langle", "⟩": r"\rangle", "′": "{}'", "→": r"\to", "ℓ": r"\ell", "ℝ": r"\mathbb{R}"},
    **{"<": "<", ">": ">", "|": "|", "…": r"\ldots"},
}
_LATEX = {
    **{character: f"\\{character}" for character in "_%&#${}"},
    **{character: f"\\ensuremath{{{math}}}" for character, math in _MATH.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", '"': "''", "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ł": r"\l{}", "Ł": r"\L{}"},
}
_IN_T1 = r"{{\fontencoding{{T1}}\selectfont{}}}".format  # an encoding that every LaTeX has, without a package
_T1_LETTERS = {"đ": "dj", "Đ": "DJ", "ð": "dh", "Ð": "DH", "þ": "th", "Þ": "TH", "ŋ": "ng", "Ŋ": "NG"}
_LATEX |= {letter: _IN_T1(rf"\{name}{{}}") for letter, name in _T1_LETTERS.items()}
_LATEX |= {"œ": r"\oe{}", "Œ": r"\OE{}", "ı": r"\i{}"}
_ABOVE = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True))
_BELOW = {"\u0323": "d", "\u0326": "textcommabelow", "\u0327": "c", "\u0328": "k", "\u0331": "b"}
_HOOK, _HORN = "\u0309", "\u031b"
_LONGEST_WORD = 20  # a line may end inside a longer one


def printable(words: str) -> str:
    """The text with control characters, which could drive a terminal, spelled out. Line ends stay."""
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in words)


def latex_text(words: str) -> str:
    """The text as ASCII LaTeX that prints it as typed. A character that pdflatex lacks prints as its code point."""
    return " ".join(_latex_word(printable(word)) for word in re.split(r"\s+", words.replace("≠", "!=")))


def _latex_word(word: str) -> str:
    pieces: list[str] = []
    for character, marks in re.findall("(.)([\u0300-\u036f]*)", unicodedata.normalize("NFD", word)):
        if marks:
            pieces.append(_accented(character, marks))
        elif character in "-,'" and pieces and pieces[-1].endswith(character):
            pieces.append("{}" + character)  # no ligature
        else:
            pieces.append(_plain(character))
    if max(map(len, word.split("-"))) <= _LONGEST_WORD:
        return "".join(pieces)
    joints = {r"\_", "/"} if max(map(len, re.split("[-_/]", word))) <= _LONGEST_WORD else set()
    ends = (piece in joints if joints else place % 5 == 0 for place, piece in enumerate(pieces, 1))
    return "".join(piece + r"\allowbreak{}" * end for piece, end in zip(pieces, ends, strict=True))


def _plain(character: str) -> str:
    return _LATEX.get(character, character if character.isascii() else f"U+{ord(character):04X}")


def _accented(letter: str, marks: str) -> str:
    """TeX sets one accent above a letter. A second one, and a hook, are raised over it by hand."""
    written, height = _plain(letter), 0.6 * letter.isupper()
    for count, mark in enumerate(each for each in marks if each in _ABOVE or each == _HOOK):
        if mark == _HOOK or count:
            sign = r"\raise1.1ex\hbox{\tiny ?}" if mark == _HOOK else rf"\{_ABOVE[mark]}{{}}"
            raised = rf"\raise{height + 0.4 * count:g}ex\hbox{{{sign}}}"
            written = rf"{{\leavevmode\ooalign{{{written}\cr\hidewidth{raised}\hidewidth}}}}"
        else:
            written = rf"\{_ABOVE[mark]}{{{written}}}"
    for mark in (each for each in marks if each in _BELOW):
        written = rf"\{_BELOW[mark]}{{{written}}}"
        written = _IN_T1(written) if _BELOW[mark] == "k" else written
    horn = rf"\kern-.1em\raise{height - 0.25:g}ex\hbox{{'}}\kern-.1em{{}}" * (_HORN in marks)
    return written + horn + "".join(_plain(each) for each in marks if each not in {*_ABOVE, *_BELOW, _HOOK, _HORN})


def markdown_text(words: str) -> str:
    """The text as Markdown that prints it as typed, on one line."""
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", printable(re.sub(r"\s+", " ", words)))
