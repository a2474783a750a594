"""`python -m heddle` is the `heddle` command."""

import sys

from ._platform import system as _system

try:
    _system.become_command(sys.argv[1:])
except OSError as error:
    sys.exit(f"heddle: {error}")
