"""Runs the build for Windows under Wine, for the tests and the benchmark."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD_TREE = Path(os.environ.get("BUILD_TREE", HERE.parents[1] / "build/windows")).resolve()
BIN = BUILD_TREE / "bin"
HEDDLE = BIN / "heddle.exe"
PROGRAMS = BUILD_TREE / "tests/windows"
# scripts/fetch-windows-peers fills this.
PEERS = BUILD_TREE / "peers"
SETTING = re.compile("OMP_|KMP_|GOMP_|HEDDLE_|HWLOC_")
# Wine sometimes begins this message in a thread that it is ending at the process's exit.
WINES_OWN = re.compile(r"wine client error:\w+: .*\n?")

Result = subprocess.CompletedProcess[str]


def wine(*command: str | Path, cwd: Path = PROGRAMS, **variables: str) -> Result:
    environment = {name: value for name, value in os.environ.items() if not SETTING.match(name)}
    result = subprocess.run(
        [HERE / "wine", BUILD_TREE / "wine", *command],
        env=environment | {"LC_ALL": "C.UTF-8"} | variables,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=500,
    )
    result.stderr = WINES_OWN.sub("", result.stderr)
    return result


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def gcc_file(name: str) -> Path:
    return Path(output_of("x86_64-w64-mingw32-gcc-posix", f"-print-file-name={name}").strip())


def gcc_runtime() -> list[Path]:
    return [gcc_file(f"{name}.dll") for name in ("libgomp-1", "libgcc_s_seh-1", "libwinpthread-1")]


def exports_of(library: Path) -> dict[str, int]:
    listing = output_of("llvm-readobj-19", "--coff-exports", library)
    return {name: int(number) for number, name in re.findall(r"(\d+)\n  Name: (\S+)", listing)}


class InFolder(unittest.TestCase):
    def folder_with(self, *files: Path, name: str = "a folder") -> Path:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / name
        folder.mkdir()
        for file in files:
            shutil.copy(file, folder)
        return folder

    def assert_output(self, result: Result, pattern: str, status: int = 0) -> None:
        self.assertEqual((result.stderr, result.returncode), ("", status))
        self.assertRegex(result.stdout, pattern)
