"""All that the package asks of Windows. `_linux.py` has the same functions."""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import c_void_p

from . import _tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

assert sys.platform == "win32"

_LONGEST_PATH = 32768
_core: ctypes.CDLL | None = None


def command_path() -> str:
    return _tree.path("share/heddle/bin/heddle.exe")


def runtime() -> ctypes.CDLL:
    """Only the profiler calls the runtime directly."""
    raise RuntimeError("Heddle's profiler runs only on Linux")


def runtime_path() -> str | None:
    return _path_of(_core._handle) if _core else None


def runtime_of_each_library() -> dict[str, str]:
    found = {}

    def note(user: int, used: int) -> None:
        found[_path_of(user)] = _path_of(used)

    if _core:
        _core.heddle_list_runtimes(ctypes.CFUNCTYPE(None, c_void_p, c_void_p)(note))
    return found


def activate() -> None:
    """Puts later libraries and child processes on Heddle. Raises OSError if that cannot be."""
    global _core
    # Under `heddle run` a copy is loaded already, which may be another installation's.
    loaded = _kernel().GetModuleHandleW("libomp-heddle.dll")
    folder = _tree.path("share/heddle/bin")
    _core = ctypes.CDLL(_path_of(loaded) if loaded else os.path.join(folder, "libomp-heddle.dll"))
    _core.heddle_take_over()
    # For a library whose own runtime is not installed, and which so could not even be loaded.
    os.add_dll_directory(folder)


def become_command(arguments: list[str]) -> NoReturn:
    """A process cannot become another here, so this one waits, and leaves Ctrl+C to the command."""
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([command_path(), *arguments]))


def _kernel() -> ctypes.CDLL:
    kernel = ctypes.WinDLL("kernel32")
    kernel.GetModuleHandleW.restype = c_void_p
    return kernel


def _path_of(module: int) -> str:
    path = ctypes.create_unicode_buffer(_LONGEST_PATH)
    _kernel().GetModuleFileNameW(c_void_p(module), path, _LONGEST_PATH)
    return str(path.value)
