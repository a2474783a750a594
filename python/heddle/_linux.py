"""All that the package asks of Linux. Another system gets a module with the same functions."""

from __future__ import annotations

import ctypes
import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec

from . import _elf, _tree

TYPE_CHECKING = False  # Importing `typing` would slow the start of every Python that is enabled.
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any, NoReturn

_STUBS = ("libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so")
_core: ctypes.CDLL | None = None
_inherited: dict[str, str | None] = {}  # What the variables were before they were set here.


def command_path() -> str:
    return _tree.path("bin/heddle")


def runtime() -> ctypes.CDLL:
    if _core is None:
        raise RuntimeError("Heddle is not loaded in this process")
    return _core


def runtime_path() -> str | None:
    return _elf.file_that_holds(_core.omp_get_max_threads) if _core else None


def runtime_of_each_library() -> dict[str, str]:
    return _elf.runtime_of_each_library()


def activate() -> None:
    """Puts later libraries and child processes on Heddle. Raises OSError if that cannot be."""
    global _core
    if hasattr(ctypes.CDLL(None), "heddle_prepare_for"):  # As under `heddle run`.
        _core = ctypes.CDLL("libomp-heddle.so")
        return
    variables = _ask_for_variables()
    if os.path.isdir(_tree.path("lib/heddle/run")):
        _core = _load_for_glibc()
    else:
        # musl has bound all that is loaded, so only later libraries see these names.
        _core = ctypes.CDLL(_tree.path("lib/heddle/libomp-heddle.so"), ctypes.RTLD_GLOBAL)
    _inherited.update({name: os.environ.get(name) for name in variables})
    os.environ.update(variables)


def become_command(arguments: list[str]) -> NoReturn:
    """Replaces this process with the command, which starts as if from the same shell."""
    import signal

    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these.
        signal.signal(number, signal.SIG_DFL)
    variables = {**os.environ, **_inherited}
    environment = {name: value for name, value in variables.items() if value is not None}
    os.execve(command_path(), ["heddle", *arguments], environment)


def _ask_for_variables() -> dict[str, str]:
    """It does without `subprocess`, which takes longer to import than all the rest."""
    reading, writing = os.pipe()
    with open(reading, "rb") as answer:
        try:
            words, output = ["heddle", "variables", "raw"], [(os.POSIX_SPAWN_DUP2, writing, 1)]
            child = os.posix_spawn(command_path(), words, os.environ, file_actions=output)
        finally:
            os.close(writing)
        entries = os.fsdecode(answer.read()).split("\0")[:-1]
    try:  # noqa: SIM105
        os.waitpid(child, 0)
    except ChildProcessError:  # The program ignores SIGCHLD.
        pass
    if not entries:
        raise OSError(f"{command_path()} failed")
    return dict(entry.split("=", 1) for entry in entries)


def _load_for_glibc() -> ctypes.CDLL:
    """The stubs answer to the usual names, and stay out of the way of all that is loaded."""
    for name in _STUBS:
        stub = ctypes.CDLL(_tree.path(f"lib/heddle/run/stub-{name}"))
    _before_each_library(lambda path: stub.heddle_prepare_for(os.fsencode(path)))
    # Libraries that C code opens, as cffi does, are not seen. What wheels bundle is named now.
    for site in filter(os.path.isdir, sys.path):
        for folder in _entries(site):
            for name in _entries(os.path.join(site, folder)) if folder.endswith(".libs") else []:
                if "omp" in name:
                    stub.heddle_prepare_for(os.fsencode(name))
    return ctypes.CDLL(_tree.path("lib/heddle/libomp-heddle.so"))


def _entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _before_each_library(prepare: Callable[[str], object]) -> None:
    """An audit hook would do this too, but would slow every call of id() down."""
    create_module, open_library = ExtensionFileLoader.create_module, ctypes._dlopen  # type: ignore[attr-defined]

    def create_prepared(loader: ExtensionFileLoader, spec: ModuleSpec) -> ModuleType:
        if spec.origin:
            prepare(spec.origin)
        return create_module(loader, spec)

    def open_prepared(name: str | None, mode: int = ctypes.DEFAULT_MODE) -> Any:
        if name and not mode & os.RTLD_NOLOAD:
            prepare(name)
        return open_library(name, mode)

    ExtensionFileLoader.create_module = create_prepared  # type: ignore[assignment,method-assign]
    ctypes._dlopen = open_prepared  # type: ignore[attr-defined]
