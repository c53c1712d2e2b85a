"""Vietnamese letters in a whole document.

`latex_text` stacks their accents by hand, since a fragment can load no font. A document with Latin Modern has the
letters themselves, in the encoding T5.
"""

from __future__ import annotations

from boundkit.notation.printing.escape import latex_text

_UPPER_HALF = (
    "ÀÁÃẢẠÂẦẤẪẨẬĂẰẮẴẲẶÈÉẼẺẸÊỀẾỄỂỆÌÍĨỈàáãảạâầấẫẩậăằắẵẳặèéẽẻẹêềếễểệìíĩỉ"
    "ỊÒÓÕỎỌÔỒỐỖỔỘƠỜỚỠỞỢÙÚŨỦỤƯỪỨỮỬỰỲÝỸịòóõỏọôồốỗổộơờớỡởợùúũủụưừứữửựỳýỹ"
)
_SLOTS = {"Ỷ": 26, "ỷ": 27, **{letter: slot for slot, letter in enumerate(_UPPER_HALF, 128)}}
_DECLARATIONS = [
    r"\DeclareFontEncoding{T5}{}{}\DeclareFontSubstitution{T5}{lmr}{m}{n}",
    r"\DeclareRobustCommand{\viet}[1]{{\fontencoding{T5}\selectfont\symbol{#1}}}",
]


def with_glyphs(source: str) -> tuple[list[str], str]:
    """Lines for the preamble, and the source with a real letter for each stacked one."""
    stacked = {latex_text(letter): slot for letter, slot in _SLOTS.items()}
    written = source
    for each in sorted((each for each in stacked if r"\raise" in each), key=len, reverse=True):
        written = written.replace(each, rf"\viet{{{stacked[each]}}}")
    return _DECLARATIONS if written != source else [], written
