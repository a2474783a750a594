"""`python -m heddle` is the `heddle` command."""

import sys

from . import _linux as _system

try:
    _system.become_command(sys.argv[1:])
except OSError as error:
    sys.exit(f"heddle: {error}")
