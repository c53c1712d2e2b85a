"""Evaluate, check and refute the bounds of learning theory."""

import lazy_loader

# `__init__.pyi` names what is public. Importing on first use lets `--help` and the pytest plugin start at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
