"""What the tests of `heddle profile` share: building their programs, and reading a report."""

import functools
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from support import HEDDLE, CommandTest, Word

SOURCES = Path(__file__).resolve().parent / "programs"
BUILT = tempfile.TemporaryDirectory()
ROW = re.compile(
    r"^ *(\S.*?)  +([a-z][a-zA-Z ]*?)  +([\d,]+)  +([\d.]+) (ns|us|ms|s)  +(\d+)((?: +\S+){5})$",
    re.MULTILINE,
)
UNITS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
LIBRARY = ("-shared", "-fPIC", "constructs.c")
LOSSES = ("no CPU", "imbalance", "barriers", "locks", "runtime")


@functools.cache
def compiled(compiler: str, *words: str) -> Path:
    """Builds from programs/ once for all the cases of a module."""
    path = Path(tempfile.mkdtemp(dir=BUILT.name)) / "program"
    command: list[Word] = [compiler, "-fopenmp", "-O2", *words, "-o", path]
    subprocess.run(command, cwd=SOURCES, check=True)
    return path


def driver(compiler: str = "gcc") -> Path:
    return compiled(compiler, "-g", "driver.c", "constructs.c")


def line_of(source: str, mark: str) -> int:
    lines = (SOURCES / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"@{mark}"))


def place(source: str, mark: str) -> str:
    return f"{source}:{line_of(source, mark)}"


@dataclass
class Row:
    location: str
    construct: str
    calls: int
    seconds: float
    threads: int
    percent_lost: dict[str, int]


class Report:
    def __init__(self, text: str) -> None:
        self.text = text
        self.rows = [
            Row(
                location,
                construct,
                int(calls.replace(",", "")),
                float(time) * UNITS[unit],
                int(threads),
                {
                    loss: int(share.strip("%-") or 0)
                    for loss, share in zip(LOSSES, shares.split(), strict=True)
                },
            )
            for location, construct, calls, time, unit, threads, shares in ROW.findall(text)
        ]
        findings = re.split(r"^\d\. ", text, flags=re.MULTILINE)[1:]
        self.findings = [" ".join(finding.split()) for finding in findings]
        # Without those that depend on what else the machine is doing.
        self.own_findings = [text for text in self.findings if "and had no CPU" not in text]

    def row(self, location: str) -> Row:
        """The first at that place, with the calls of all that are there for another caller."""
        rows = [row for row in self.rows if row.location.endswith(f" > {location}")]
        rows += [row for row in self.rows if row.location == location]
        assert rows, f"no row for {location} in\n{self.text}"
        calls = sum(row.calls for row in rows if row.construct == rows[0].construct)
        return replace(rows[0], calls=calls)

    def calls(self, construct: str) -> int:
        return sum(row.calls for row in self.rows if row.construct == construct)


class ProfileTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.require("gcc", "clang-19")

    def profile(self, *words: Word, status: int = 0, **variables: Word) -> Report:
        result = self.attempt(HEDDLE, "profile", *words, OMP_NUM_THREADS="2", **variables)
        self.assertEqual(result.returncode, status, result.stderr)
        table = result.stderr.partition("\nWhole names:")[0]
        self.assertLessEqual(max(map(len, table.splitlines())), 120, table)
        return Report(result.stderr)

    def require_two_cpus(self) -> None:
        quota = Path("/sys/fs/cgroup/cpu.max")
        limit, period = quota.read_text().split() if quota.exists() else ("max", "1")
        if len(os.sched_getaffinity(0)) < 2 or (limit != "max" and int(limit) <= int(period)):
            self.skipTest("two threads are more than this machine has CPUs")

    def assert_runs_of_constructs(self, report: Report, runs: int) -> None:
        """The report has exactly the constructs of so many calls of run_constructs(10)."""
        self.assertEqual(report.row(place("constructs.c", "region")).calls, 3 * runs)
        self.assertEqual(report.row(place("constructs.c", "task")).calls, 30 * runs)
        self.assertEqual(report.calls("critical"), 30 * runs)
