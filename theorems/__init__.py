"""The statements of two papers. The repairs and the sharper constants are model-written, and not peer-reviewed."""

from . import rcd, vr

CATALOGUE = (*vr.STATEMENTS, *rcd.STATEMENTS)
