"""Where the rest of Heddle is installed."""

import os

_MARKER = os.path.join("share", "heddle", "VERSION")


def path(relative: str) -> str:
    """The path of a part of the tree, such as "bin/heddle".

    A wheel for Linux has the tree inside the package. Otherwise it is one of the folders above.
    """
    inside = os.path.join(os.path.dirname(__file__), "tree")
    if os.path.isdir(inside):
        return os.path.realpath(os.path.join(inside, relative))
    for start in (os.path.abspath(__file__), os.path.realpath(__file__)):
        folder = start
        while folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
            if os.path.exists(os.path.join(folder, _MARKER)):
                return os.path.realpath(os.path.join(folder, relative))
    raise FileNotFoundError(f"no folder above {__file__} holds {_MARKER}; install Heddle again")


def version() -> str:
    try:
        with open(path(_MARKER), encoding="ascii") as file:
            return file.read().strip()
    except OSError:
        return "unknown"
