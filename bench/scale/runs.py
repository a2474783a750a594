"""Runs one benchmark on one runtime, under the model or on the real CPUs."""

import hashlib
import json
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from driver.contenders import Contender

from .machine import Machine
from .rows import Row

QEMU = "qemu-x86_64"
QEMU_VERSION = "7.2"
CPU_LIMIT_S = 120
PEER_ROUND_LIMIT_NS = 10_000_000  # Slower rounds take minutes to emulate.

SETTINGS = {
    "HEDDLE_FOLD": "off",
    "OMP_MAX_TASK_PRIORITY": "8",
    "OMP_STACKSIZE": "1M",  # QEMU is slow to map large stacks.
}
# libomp would find the topology by running `cpuid` on each CPU, and those are not the model's.
PEER_SETTINGS = {"KMP_AFFINITY": "disabled"}


class Failure(Exception):
    """A benchmark gave no figure."""


@dataclass(frozen=True)
class Site:
    """An instruction that made transfers. The figures are for one operation."""

    waited_ns: float
    transfers: float
    address: str
    file: str


@dataclass(frozen=True)
class Result:
    ns: float
    transfers: tuple[float, ...] = ()  # Within a cache, between caches and between nodes.
    system_calls: float = 0
    sites: tuple[Site, ...] = ()
    given_up: bool = False  # The time is only a lower bound.


def parse_result(output: str, contender: Contender) -> Result:
    lines = [line.partition(" ")[::2] for line in output.splitlines()]
    report = dict(lines)
    if "over" in report:
        return Result(float(report["over"]), given_up=True)
    if not contender.accepts(Path(report["library"])):
        raise SystemExit(f"bench: {report['library']} was loaded in place of {contender.name}")
    sites = [text.split(" ", 3) for name, text in lines if name == "site"]
    return Result(
        float(report["value"]),
        tuple(map(float, report.get("transfers", "").split())),
        float(report.get("system_calls", 0)),
        tuple(Site(float(ns), float(count), at, file) for ns, count, at, file in sites),
    )


def require_qemu() -> None:
    if not shutil.which(QEMU):
        raise SystemExit(f"bench: there is no {QEMU}; `make bench-scale` installs it")
    version = subprocess.check_output([QEMU, "--version"], text=True).partition("\n")[0]
    if f" version {QEMU_VERSION}." not in version:
        raise SystemExit(f"bench: the model needs QEMU {QEMU_VERSION}, and this is {version}")


@cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Runner:
    programs: Path  # The folder of the plugin and the built benchmarks.
    settings: dict[str, str]  # Given to every runtime.
    verbose: bool
    samples: int | None = None  # Under the model, where large teams are slow to run.

    def execute(self, command: list[str], variables: dict[str, str]) -> str:
        """The limit is on CPU time, so that a busy machine changes no result."""
        if self.verbose:
            words = [f"{name}={value}" for name, value in variables.items()]
            print(shlex.join(["env", "-i", *words, *command]), file=sys.stderr)
        with subprocess.Popen(
            command,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        ) as process:
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (CPU_LIMIT_S, CPU_LIMIT_S))
            output, errors = process.communicate()
        if process.returncode == -signal.SIGKILL:
            raise Failure(f"killed, probably after {CPU_LIMIT_S} s of CPU time")
        if process.returncode:
            raise Failure(errors.strip().rpartition("\n")[2] or f"status {process.returncode}")
        return output

    def program(self, contender: Contender) -> Path:
        return self.programs / f"rows-{contender.compiler}"

    def variables(self, row: Row, contender: Contender, threads: int) -> dict[str, str]:
        variables = SETTINGS | {"OMP_NUM_THREADS": str(threads)}
        if contender.library:
            variables["LD_LIBRARY_PATH"] = str(contender.library.parent)
        if contender.role == "peer":
            variables |= PEER_SETTINGS | dict(row.peer_settings)
        return variables | self.settings

    def on_real_cpus(self, row: Row, contender: Contender) -> Result:
        command = [str(self.program(contender)), *row.options, row.name]
        return parse_result(self.execute(command, self.variables(row, contender, 2)), contender)

    def emulate(self, machine: Machine, command: list[str], variables: dict[str, str]) -> str:
        emulator = [shutil.which(QEMU) or QEMU, "-seed", "1"]
        with tempfile.TemporaryDirectory() as root:
            machine.write_system_files(Path(root))
            return self.execute([*emulator, "-L", root, *command], variables)

    def on_model(self, row: Row, contender: Contender, machine: Machine) -> Result:
        """A run repeats, so the output of a peer's is kept, under a digest of its inputs."""
        samples = self.samples or (3 if machine.cpus <= 16 else 1)
        program, plugin = self.program(contender), self.programs / "model.so"
        arguments = machine.plugin_arguments(PEER_ROUND_LIMIT_NS * (contender.role == "peer"))
        command = ["-plugin", f"file={str(plugin).replace(',', ',,')},{arguments}"]
        command += [str(program), "--samples", str(samples), *row.options, row.name]
        variables = machine.hwloc_variables() | self.variables(row, contender, machine.cpus)
        if contender.role != "peer" or not contender.library:
            return parse_result(self.emulate(machine, command, variables), contender)
        digests = [digest(file) for file in (program, plugin, contender.library)]
        inputs = json.dumps([digests, command, variables])
        kept = self.programs / "kept" / hashlib.sha256(inputs.encode()).hexdigest()
        if not kept.exists():
            kept.parent.mkdir(exist_ok=True)
            partial = kept.with_suffix(f".{os.getpid()}")
            partial.write_text(self.emulate(machine, command, variables))
            partial.replace(kept)
        return parse_result(kept.read_text(), contender)
