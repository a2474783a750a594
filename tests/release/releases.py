"""What the tests of the released files share. `make test-release` runs them, in some minutes."""

import functools
import platform
import subprocess
from pathlib import Path

from support import PROJECT

NATIVE = platform.machine()
CACHE = PROJECT / "build/release"


def made_by(script: str, *arguments: str) -> Path:
    """Runs one of the project's scripts, whose last line is the path of what it made."""
    output = subprocess.check_output([PROJECT / "scripts" / script, *arguments], text=True)
    return PROJECT / output.splitlines()[-1]


@functools.cache
def released(kind: str, target: str = NATIVE) -> Path:
    return made_by("release", kind, target)
