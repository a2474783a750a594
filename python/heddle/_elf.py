"""Reads from the loader which OpenMP runtime each loaded file has."""

from __future__ import annotations

import ctypes
import os
from ctypes import POINTER, c_char_p, c_size_t, c_void_p

_DT_NEEDED, _DT_STRTAB = 1, 5
_RUNTIME_STEMS = ("libgomp", "libomp", "libiomp5")
_PROBE = "omp_get_thread_num"  # Every runtime has it.


class _LinkMap(ctypes.Structure):
    """The start of `struct link_map`. A handle from dlopen points to one."""

    _fields_ = (("bias", c_size_t), ("name", c_char_p), ("dynamic", POINTER(c_size_t * 2)),
                ("next", c_void_p))  # fmt: skip


class _Place(ctypes.Structure):
    """Dl_info."""

    _fields_ = (("file", c_char_p), ("rest", c_void_p * 3))


def file_that_holds(function: object) -> str:
    place = _Place()
    ctypes.CDLL(None).dladdr(function, ctypes.byref(place))
    return os.path.realpath(os.fsdecode(place.file))


def _is_runtime(path: str) -> bool:
    name = os.path.basename(path).partition(".")[0].partition("-")[0]
    return name in _RUNTIME_STEMS


def _needed_names(library: _LinkMap) -> list[str]:
    offsets, table, index = [], 0, 0
    while library.dynamic and library.dynamic[index][0]:
        tag, value = library.dynamic[index]
        if tag == _DT_NEEDED:
            offsets.append(value)
        if tag == _DT_STRTAB:  # Not every loader adds the bias to the entry.
            table = value + library.bias if value < library.bias else value
        index += 1
    return [os.fsdecode(ctypes.string_at(table + offset)) for offset in offsets]


def _runtime_in(scope: ctypes.CDLL) -> str | None:
    return file_that_holds(scope[_PROBE]) if hasattr(scope, _PROBE) else None


def runtime_of_each_library() -> dict[str, str]:
    """For each loaded file that needs a runtime, in order of loading, the one that serves it."""
    program = ctypes.CDLL(None)
    for_all = _runtime_in(program)
    found, is_for_all_loaded = {}, False
    address: int | None = program._handle
    while address:
        library = _LinkMap.from_address(address)
        name, address = os.fsdecode(library.name or b""), library.next
        path = os.path.realpath(name or "/proc/self/exe")
        is_for_all_loaded |= path == for_all
        is_own = os.path.basename(path).startswith(("stub-lib", "libutil.heddle"))
        if is_own or _is_runtime(path) or not any(map(_is_runtime, _needed_names(library))):
            continue
        # A runtime that was opened for all libraries comes first for those that were loaded later.
        own = ctypes.CDLL(name or None, os.RTLD_NOLOAD)
        runtime = for_all if is_for_all_loaded else _runtime_in(own) or for_all
        if runtime:
            found[path] = runtime
    return found
