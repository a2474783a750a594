"""What the tests of the command share: a scratch folder, and running and building programs."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
PROGRAMS = PROJECT / "tests/cli/programs"
BUILD_TREE = Path(os.environ.get("BUILD_TREE", PROJECT / "build")).resolve()
HEDDLE = BUILD_TREE / "bin/heddle"
LIBRARIES = BUILD_TREE / "lib/heddle"
COMPILERS = ("gcc", "clang-19")

# What programs/report.c prints when Heddle is the one runtime of the process.
ON_HEDDLE = "2 threads on libomp-heddle.so\n"

# Settings of the person who runs the tests, which would change their results.
SETTINGS: tuple[str, ...] = (
    "OMP_",
    "GOMP_",
    "KMP_",
    "HEDDLE_",
    "LD_",
    "GLIBC_",
    "CC",
    "CXX",
    "FC",
    "MAKE",
)
SETTINGS += ("PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}

Word = str | Path
Result = subprocess.CompletedProcess[str]


class CommandTest(unittest.TestCase):
    """Each case runs its commands in an empty folder of its own."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def attempt(self, *command: Word, **variables: Word) -> Result:
        return subprocess.run(
            command,
            cwd=self.folder,
            env=ENVIRONMENT | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def output(self, *command: Word, **variables: Word) -> str:
        """What a command prints, which must succeed with nothing on standard error."""
        result = self.attempt(*command, **variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)
        return result.stdout

    def on_heddle(self, *command: Word, **variables: Word) -> str:
        return self.output(HEDDLE, "run", "--", *command, **variables)

    def assert_refused(self, result: Result, status: int, cause: str) -> None:
        self.assertEqual((result.returncode, result.stdout), (status, ""))
        self.assertRegex(result.stderr, r"\Aheddle: [^\n]*\n\Z")
        self.assertIn(cause, result.stderr)

    def require(self, *programs: str) -> None:
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def build(self, name: str, source: str, *flags: Word, compiler: str = "gcc") -> Path:
        """Builds one of programs/ with no help from Heddle. A name with .so is a library."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        kind = ["-shared", "-fPIC"] if ".so" in name else []
        self.output(compiler, "-D_GNU_SOURCE", *kind, PROGRAMS / source, *flags, "-o", path)
        return path

    def build_report(self, *flags: Word, compiler: str = "gcc") -> Path:
        return self.build("report", "report.c", "-fopenmp", *flags, compiler=compiler)

    def decoy(self, name: str, soname: str = "") -> Path:
        versions = f"-Wl,--version-script={PROGRAMS / 'decoy.map'}"
        return self.build(name, "decoy.c", versions, f"-Wl,-soname,{soname or Path(name).name}")

    def report_using(self, name: str, runtime: Path) -> Path:
        """report.c, which finds `runtime` through RPATH, as the files of conda and wheels do."""
        rpath = f"-Wl,--disable-new-dtags,-rpath,{runtime.parent}"
        return self.build(name, "report.c", "-fopenmp", "-Wl,--as-needed", runtime, rpath)

    def write_script(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text)
        path.chmod(0o755)
        return path
