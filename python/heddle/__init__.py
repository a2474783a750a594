"""Heddle, an OpenMP runtime that replaces libgomp and libomp.

Import it first. Every library that is imported later then runs on Heddle, and so do the processes
that this one starts.
"""

from __future__ import annotations

import os
import warnings

from ._platform import system as _system
from ._profile import Profile, profile
from ._tree import version as _version

__all__ = ["Info", "Profile", "RuntimeLoadedWarning", "info", "profile"]
__version__ = _version()


class RuntimeLoadedWarning(RuntimeWarning):
    """A library had loaded its own OpenMP runtime before Heddle was imported."""


class Info:
    """What runs on what. Print it, or read its fields."""

    def __init__(self) -> None:
        self.version: str = __version__
        #: The path of Heddle's library, or None if it could not be loaded.
        self.runtime: str | None = _system.runtime_path()
        #: For each loaded file that asks for an OpenMP runtime, the path of the one that it got.
        self.libraries: dict[str, str] = _system.runtime_of_each_library()

    def __repr__(self) -> str:
        lines = [f"Heddle {self.version}: {self.runtime or 'not loaded'}"]
        for runtime in dict.fromkeys(self.libraries.values()):
            lines.append("On Heddle:" if runtime == self.runtime else f"On {runtime}:")
            lines += [f"  {path}" for path, used in self.libraries.items() if used == runtime]
        if not self.libraries:
            lines.append("No library that uses OpenMP is loaded.")
        return "\n".join(lines)


def info() -> Info:
    """Says which runtime each library of this process runs on."""
    return Info()


def _warn_of_earlier_runtimes() -> None:
    first_users: dict[str, str] = {}
    for path, runtime in _system.runtime_of_each_library().items():
        if runtime != _system.runtime_path():
            first_users.setdefault(runtime, path)
    if first_users:
        causes = [f"{path} loaded {os.path.basename(used)}" for used, path in first_users.items()]
        warnings.warn(
            f"{', and '.join(causes)} before Heddle was imported, and keeps that runtime. "
            "Put 'import heddle' first; heddle.info() says what runs on what.",
            RuntimeLoadedWarning,
            stacklevel=3,
        )


# A process that Heddle cannot serve goes on with its own runtime.
try:
    _system.activate()
except OSError as error:
    warnings.warn(f"Heddle cannot serve this process: {error}", RuntimeWarning, stacklevel=2)
else:
    _warn_of_earlier_runtimes()
