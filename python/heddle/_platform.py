"""The module that holds all that is particular to this system."""

import sys

if sys.platform == "win32":
    from . import _windows as system
else:
    from . import _linux as system

__all__ = ["system"]
