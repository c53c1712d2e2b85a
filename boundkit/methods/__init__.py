"""The built-in methods. The modules beside them trace a method into the program that the engines read."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
