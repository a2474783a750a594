"""Profiles a stretch of this process."""

from __future__ import annotations

import os

from ._platform import system as _system

# These modules are imported where they are used, so that `import heddle` stays quick.
TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess


class Profile:
    """The report on a `with` block. Print it, or leave it as the value of a notebook's cell."""

    def __init__(self) -> None:
        #: The report as `heddle profile` prints it; empty until the block has ended.
        self.text: str = ""
        #: A whole page, with a timeline for each thread; empty until the block has ended.
        self.html: str = ""

    def __enter__(self) -> Profile:
        import subprocess
        import tempfile

        runtime = _system.runtime()
        self._folder = tempfile.TemporaryDirectory(prefix="heddle-")
        self._page = os.path.join(self._folder.name, "profile.html")
        # In a session of its own, it survives the interrupt that ends a notebook's cell.
        self._reporter: subprocess.Popen[bytes] = subprocess.Popen(
            [_system.command_path(), "profile", "--parent", "--html", self._page],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        assert self._reporter.stdout
        recording = self._reporter.stdout.readline().rstrip(b"\n")
        error = runtime.heddle_profile_start(recording) if recording else 0
        if recording and not error:
            return self
        self._collect()
        raise RuntimeError(f"cannot profile: {_cause(error) if recording else self.text.strip()}")

    def __exit__(self, *exception: object) -> None:
        _system.runtime().heddle_profile_stop()
        self._collect()

    def _collect(self) -> None:
        with self._folder:
            self.text = self._reporter.communicate(b"\n")[1].decode(errors="replace")
            if self._reporter.returncode == 0:
                with open(self._page, encoding="utf-8", errors="replace") as page:
                    self.html = page.read()

    def __repr__(self) -> str:
        return self.text or "heddle.profile(): there is no report until its 'with' block has ended"

    def _repr_html_(self) -> str | None:
        """Jupyter shows this. The frame keeps the page's styles and scripts to itself."""
        from html import escape

        frame = '<iframe srcdoc="{}" sandbox="allow-scripts" width="100%" height="640"></iframe>'
        return frame.format(escape(self.html)) if self.html else None


def _cause(error: int) -> str:
    import errno

    return "this process is being profiled already" if error == errno.EBUSY else os.strerror(error)


def profile() -> Profile:
    """Reports where the OpenMP time of a block goes: `with heddle.profile() as p: ...`."""
    return Profile()
