"""No exported symbol disappears or changes its version. Run as a script, this records them."""

import re
import subprocess
from pathlib import Path

from support import HEDDLE, LIBRARIES, PROJECT, CommandTest

INLINE_IN_OLD_GLIBC = {"stat", "fstat", "lstat", "fstatat"}
RECORDED_LIBRARIES = ("libomp-heddle.so", "libomptarget.so")


def record_of(library: str) -> Path:
    return PROJECT / "tests/cli/exports" / library.replace(".so", ".txt")


def exports(library: str) -> set[str]:
    """NAME@VERSION, with @@ for the version that new programs get."""
    command = ["nm", "--dynamic", "--defined-only", str(LIBRARIES / library)]
    rows = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    return {name for _, kind, name in rows if kind != "A"}


class Exports(CommandTest):
    def dynamic_entries(self, library: Path, tag: str) -> list[str]:
        return re.findall(rf"\({tag}\).*\[(.*)\]", self.output("readelf", "--dynamic", library))

    def test_every_recorded_symbol_is_still_exported(self) -> None:
        for library in RECORDED_LIBRARIES:
            with self.subTest(library):
                recorded = set(record_of(library).read_text().split())
                self.assertTrue(recorded)
                self.assertEqual(sorted(recorded - exports(library)), [], "these are gone")

    def test_core_exports_nothing_without_a_version(self) -> None:
        self.assertEqual([name for name in exports("libomp-heddle.so") if "@" not in name], [])

    def test_core_links_only_to_glibc(self) -> None:
        for needed in self.dynamic_entries(LIBRARIES / "libomp-heddle.so", "NEEDED"):
            self.assertRegex(needed, r"^(libc\.so|ld-linux)")

    def test_what_every_child_loads_needs_nothing_newer_than_glibc_2_17(self) -> None:
        for library in ("libomp-heddle.so", "run/libutil.heddle.so", "run/heddle-preload.so"):
            symbols = self.output("nm", "--dynamic", "--undefined-only", LIBRARIES / library)
            versions = re.findall(r"(\w+)@GLIBC_2\.(\d+)", symbols)
            self.assertEqual([name for name, minor in versions if int(minor) > 17], [], library)

    def test_nothing_calls_a_function_that_glibc_2_17_lacks(self) -> None:
        """`make wheel` builds against that. A newer version of an old function is no obstacle."""
        libc = self.output("gcc", "-print-file-name=libc.so.6").strip()
        defined = re.findall(r"(\w+)@+GLIBC_2\.(\d+)", self.output("nm", "--dynamic", libc))
        old = {name for name, minor in defined if int(minor) <= 17} | INLINE_IN_OLD_GLIBC
        new = {name for name, _ in defined} - old
        for file in (HEDDLE, *LIBRARIES.glob("libomp*.so"), LIBRARIES / "vgpu/libcuda.so.1"):
            imports = self.output("nm", "--dynamic", "--undefined-only", file)
            self.assertEqual(set(re.findall(r"[Uw] (\w+)", imports)) & new, set(), file)

    def test_each_stub_has_its_name_and_leads_to_the_core(self) -> None:
        for name in ("libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so"):
            self.assertEqual(self.dynamic_entries(LIBRARIES / name, "SONAME"), [name])
            self.assertEqual(self.dynamic_entries(LIBRARIES / name, "NEEDED"), ["libomp-heddle.so"])


if __name__ == "__main__":
    for library in RECORDED_LIBRARIES:
        record_of(library).write_text("".join(f"{name}\n" for name in sorted(exports(library))))
