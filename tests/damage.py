"""A Hypothesis strategy that damages stored JSON, as an editor or another program might."""

import copy

from hypothesis import strategies as st

_WORDS = ["", "0", "-1", "1/3", "1/0", "1e400", "1e-400", "9**9**9", "inf", "sqrt(2)", "n", "j", "1,2", "r", "true"]
_NAMES = ["Add", "Mul", "Pow", "exp", "Piecewise", "ExprCondPair", "LessThan", "huber", "formula", "__import__('os')"]
_LEAVES = st.sampled_from([None, True, 0.5, float("nan"), 10**18, 10**400, *_WORDS, *_NAMES]) | st.integers(-2, 3)
_VALUES = st.recursive(
    _LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "x", "n"]), inner, max_size=2),
    max_leaves=4,
)


@st.composite
def damaged(draw, content):
    """A copy in which one value is replaced, dropped or doubled."""
    content = copy.deepcopy(content)
    holder, key = draw(st.sampled_from(list(_places(content))))
    change = draw(st.sampled_from(["replace", "replace", "replace", "drop", "double"]))
    if change == "replace":
        holder[key] = draw(_LEAVES | _VALUES)
    elif change == "drop":
        del holder[key]
    elif isinstance(holder, list):
        holder.append(holder[key])
    else:
        holder[f"{key}2"] = holder[key]
    return content


def _places(node):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])
