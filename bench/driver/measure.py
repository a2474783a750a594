"""Starts the benchmarks, one short process at a time, with the runtimes interleaved."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from .contenders import CORE, Contender
from .rows import FLOOR, STARTUP, Run

PROCESS_LIMIT_S = 30
SERIES_LIMIT_S = 10  # A runtime that has spent this long on one run sits out its other rounds.
CLEARED = ("OMP_", "KMP_", "GOMP_", "LIBOMP_", "HEDDLE_", "HWLOC_", "LD_AUDIT", "LD_PRELOAD")


class Failure(Exception):
    """A benchmark gave no figure."""


@dataclass(frozen=True)
class Job:
    run: Run
    threads: int


def job_of(run: Run, threads: int) -> Job:
    return Job(run, run.threads or threads)


@dataclass
class Series:
    """What one runtime gave for one job: a value for each round."""

    values: list[float] = field(default_factory=list)
    unit: str = ""
    notes: list[str] = field(default_factory=list)
    failure: str = ""
    seconds: float = 0


Measurements = defaultdict[tuple[Job, Contender], Series]


@dataclass(frozen=True)
class Runner:
    programs: Path  # The folder of the built benchmarks.
    quick: bool
    verbose: bool
    settings: dict[str, str]  # Given to every runtime.

    def execute(self, command: list[str], variables: dict[str, str], cpus: int | None) -> str:
        """Returns the command's output. With `cpus`, it may use only that many."""
        variables = variables | self.settings
        mask = sorted(os.sched_getaffinity(0))[:cpus]
        if self.verbose:
            words = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
            words += ["taskset", "-c", ",".join(map(str, mask))] if cpus else []
            print(*words, shlex.join(command), file=sys.stderr)
        kept = {name: value for name, value in os.environ.items() if not name.startswith(CLEARED)}
        with subprocess.Popen(
            command,
            env=kept | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            process_group=0,
            preexec_fn=(lambda: os.sched_setaffinity(0, mask)) if cpus else None,
        ) as process:
            try:
                output, errors = process.communicate(timeout=PROCESS_LIMIT_S)
            except subprocess.TimeoutExpired:
                raise Failure(f"no result in {PROCESS_LIMIT_S} s") from None
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode < 0:
            raise Failure(signal.strsignal(-process.returncode))
        if process.returncode:
            raise Failure(errors.strip().rpartition("\n")[2] or f"status {process.returncode}")
        return output

    def time_benchmark(self, job: Job, contender: Contender) -> dict[str, str]:
        run = job.run
        command = [str(self.programs / f"bench-{contender.compiler}")]
        command += ["--quick"] if self.quick else ["--samples", "1"] if run.cold else []
        command += ["--times", str(run.times)] if run.times != 1 else []
        variables = library_path(contender) | dict(run.environment)
        variables["OMP_NUM_THREADS"] = str(job.threads * (run.crowding or 1))
        output = self.execute(
            [*command, run.benchmark], variables, job.threads if run.crowding else None
        )
        report = dict(line.partition(" ")[::2] for line in output.splitlines())
        if not contender.accepts(Path(report["library"])):
            raise SystemExit(f"bench: {report['library']} was loaded in place of {contender.name}")
        return report

    def count_system_calls(self, contender: Contender) -> int:
        with tempfile.NamedTemporaryFile("r") as summary:
            program = self.programs / f"one-region-{contender.compiler}"
            command = ["strace", "-fcq", "-U", "calls,name", "-o", summary.name, str(program)]
            self.execute(command, library_path(contender), cpus=2)
            return int(summary.read().split()[-2])  # The last line is "CALLS total".

    def count_bare_core(self, heddle: Contender) -> int:
        """Loads the bare core as Heddle is loaded: through Heddle's own stub."""
        assert heddle.library
        bare = self.programs / "bare"
        shutil.copy(heddle.library.with_name("libgomp.so.1"), bare)
        return self.count_system_calls(replace(heddle, compiler="gcc", library=bare / CORE))

    def count_startup(self, contender: Contender, heddle: Contender) -> dict[str, str]:
        # The traced program prints nothing, so another one confirms which library loads.
        replace(self, quick=True).time_benchmark(job_of(FLOOR, 2), contender)
        total = self.count_system_calls(contender)
        extra = total - self.count_bare_core(heddle)
        return {"value": str(extra), "unit": "calls", "note": f"{total} in all"}

    def add_round(self, series: Series, job: Job, contender: Contender, heddle: Contender) -> None:
        if series.failure or series.seconds > SERIES_LIMIT_S:
            return
        start = time.monotonic()
        try:
            if job.run == STARTUP:
                report = self.count_startup(contender, heddle)
            else:
                report = self.time_benchmark(job, contender)
        except Failure as failure:
            series.failure = str(failure)
            return
        series.seconds += time.monotonic() - start
        series.values.append(float(report["value"]))
        series.unit = report["unit"]
        series.notes.append(report.get("note", ""))

    def measure(self, jobs: list[Job], contenders: list[Contender], rounds: int) -> Measurements:
        """In each round every runtime runs a job back to back, and a different one goes first."""
        measurements: Measurements = defaultdict(Series)
        heddle = contenders[0]
        for number in range(rounds):
            if sys.stderr.isatty():
                print(f"round {number + 1} of {rounds}", end="\r", file=sys.stderr, flush=True)
            for job in (job for job in jobs if number % job.run.every == 0):
                first = number // job.run.every % len(contenders)
                order = [heddle] if job.run == FLOOR else contenders[first:] + contenders[:first]
                for contender in order:
                    self.add_round(measurements[job, contender], job, contender, heddle)
        return measurements


def can_trace() -> bool:
    probe = ["strace", "-o", os.devnull, "true"]
    return bool(shutil.which("strace")) and subprocess.call(probe, stderr=subprocess.DEVNULL) == 0


def library_path(contender: Contender) -> dict[str, str]:
    return {"LD_LIBRARY_PATH": str(contender.library.parent) if contender.library else ""}
