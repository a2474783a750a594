"""Times one program in one situation, on its own runtime and on Heddle."""

import contextlib
import math
import os
import random
import re
import select
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from programs import Program

CPUS = len(os.sched_getaffinity(0))
START_LIMIT_S = 120
PREFIXES = ("OMP_", "KMP_", "GOMP_", "HEDDLE_", "OPENBLAS_", "MKL_")


@dataclass(frozen=True)
class Situation:
    title: str
    copies: int = 1
    neighbours: int = 0
    threads: int | None = None


SITUATIONS = {
    "alone": Situation("alone"),
    "neighbours": Situation("beside busy neighbours", neighbours=max(CPUS // 2, 1)),
    "copies": Situation("3 copies", copies=3),
    "threads": Situation("4 threads for each CPU", threads=4 * CPUS),
}

DEFAULT, HEDDLE = "no setting", "Heddle"
BY_HAND = {
    DEFAULT: {},
    "passive": {"OMP_WAIT_POLICY": "passive", "KMP_BLOCKTIME": "0"},
    "1 thread": {"OMP_NUM_THREADS": "1"},
}
# This only makes Heddle print its version, which shows that it has taken over.
COLUMNS = BY_HAND | {HEDDLE: {"KMP_VERSION": "true"}}


class Failure(Exception):
    pass


class Copy:
    """One process of a Python job, which stays for all rounds, or one place to run a program in."""

    def __init__(self, program: Program, command: list[str], settings: dict[str, str]) -> None:
        self.program, self.command = program, command
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(PREFIXES)}
        self.environment |= settings
        self.folder = tempfile.TemporaryDirectory(prefix="heddle-bench-")
        self.errors = Path(self.folder.name, "errors")
        self.process = None if program.result else self.start()

    def start(self) -> subprocess.Popen[str]:
        with self.errors.open("w") as errors:
            return subprocess.Popen(
                self.command,
                cwd=self.folder.name,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                errors="replace",
            )

    def failure(self, what: str) -> Failure:
        return Failure(f"{' '.join(self.command)} {what}:\n{self.errors.read_text()[-2000:]}")

    def read_and_stop(self, limit: float) -> list[str]:
        """A job that waits for its turn is stopped, since its idle threads might spin."""
        assert self.process and self.process.stdout
        answered = select.select([self.process.stdout], [], [], limit)[0]
        words = self.process.stdout.readline().split() if answered else []
        self.process.send_signal(signal.SIGSTOP)
        if answered and not words:
            raise self.failure("ended early")
        return words

    def await_start(self) -> None:
        if not self.program.result and not self.read_and_stop(START_LIMIT_S):
            raise self.failure("did not start")

    def run(self, limit: float) -> tuple[float, str | None]:
        """The seconds and the result; infinity and None when it takes longer than `limit`."""
        if self.program.result:
            return self.run_whole(self.program.result, limit)
        assert self.process and self.process.stdin
        self.process.send_signal(signal.SIGCONT)
        print(file=self.process.stdin, flush=True)
        words = self.read_and_stop(limit)
        return (float(words[0]), words[1]) if words else (math.inf, None)

    def run_whole(self, pattern: str, limit: float) -> tuple[float, str | None]:
        start = time.perf_counter()
        self.process = self.start()
        try:
            match = re.search(pattern, self.process.communicate(timeout=limit)[0])
        except subprocess.TimeoutExpired:
            self.process.kill()
            return math.inf, None
        if self.process.returncode or not match:
            raise self.failure(f"gave status {self.process.returncode} and no result")
        return time.perf_counter() - start, match[1]

    def close(self) -> None:
        if self.process:
            with self.process:
                self.process.kill()
        self.folder.cleanup()


@contextlib.contextmanager
def busy_neighbours(count: int) -> Iterator[None]:
    # Each also ends by itself, should this process be killed.
    loop = ["sh", "-c", f"while kill -0 {os.getpid()}; do :; done 2>/dev/null"]
    neighbours = [subprocess.Popen(loop) for _ in range(count)]
    try:
        yield
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()


def agree(program: Program, results: set[str]) -> bool:
    try:
        numbers = [float(result) for result in results]
    except ValueError:
        return len(results) == 1
    return all(math.isclose(each, numbers[0], rel_tol=program.tolerance) for each in numbers)


@dataclass(frozen=True)
class Bench:
    cache: Path
    heddle: Path
    rounds: int
    limit: float

    def copy(self, program: Program, situation: Situation, column: str) -> Copy:
        settings = {"OMP_NUM_THREADS": str(situation.threads)} if situation.threads else {}
        settings |= COLUMNS[column]
        command = program.command(self.cache / program.folder, settings.get("OMP_NUM_THREADS"))
        launcher = [str(self.heddle), "run", "--"] if column == HEDDLE else []
        return Copy(program, launcher + command, settings)

    def take_turns(self, program: Program, copies: dict[str, list[Copy]]) -> dict[str, float]:
        times: dict[str, list[float]] = {column: [] for column in copies}
        results: set[str] = set()
        for _ in range(self.rounds):
            # The order is shuffled, since a run that follows a serial one finds cold CPUs.
            for column in random.sample(list(copies), len(copies)):
                # A setting that is far behind is not worth more time. Heddle gets every round.
                behind = 5 * min(min(each, default=math.inf) for each in times.values())
                last = times[column][-1] if times[column] else 0
                if last == math.inf or (last > behind and column != HEDDLE):
                    continue
                with ThreadPoolExecutor(len(copies[column])) as pool:
                    runs = list(
                        pool.map(Copy.run, copies[column], [self.limit] * len(copies[column]))
                    )
                times[column].append(max(seconds for seconds, _ in runs))
                results |= {result for _, result in runs if result}
        if not agree(program, results):
            raise Failure(f"{program.name} gave different results: {sorted(results)}")
        return {column: statistics.median(values) for column, values in times.items()}

    def measure(self, program: Program, situation: Situation) -> dict[str, float]:
        """For each column, the median seconds of the slowest copy."""
        copies: dict[str, list[Copy]] = {column: [] for column in COLUMNS}
        with contextlib.ExitStack() as stack:
            for column in COLUMNS:
                for _ in range(situation.copies):
                    copy = self.copy(program, situation, column)
                    copies[column].append(stack.enter_context(contextlib.closing(copy)))
            for column in COLUMNS:
                for copy in copies[column]:
                    copy.await_start()
            with busy_neighbours(situation.neighbours):
                medians = self.take_turns(program, copies)
            if "heddle: version" not in copies[HEDDLE][0].errors.read_text():
                raise copies[HEDDLE][0].failure("did not run on Heddle")
        return medians
