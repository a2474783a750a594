"""The modelled machine: its costs, its shape, and the ways in which a program is told of it."""

from dataclasses import asdict, dataclass
from pathlib import Path

MAX_CPUS = 256
CPUS_PER_CACHE = 8
CPUS_FOR_TWO_NODES = 64


@dataclass(frozen=True)
class Costs:
    """In nanoseconds. All but `other_node` come from `--calibrate`."""

    instruction: float = 0.135
    atomic: float = 2.7  # An atomic change or a fence, on a line that the CPU has.
    pause: float = 28.5
    clock: float = 30  # Reading the time.
    same_cache: float = 19.5  # Moving a line between CPUs that share a last-level cache.
    other_cache: float = 86  # The same between caches of one NUMA node.
    other_node: float = 172  # The same between NUMA nodes.
    system_call: float = 610
    wake_call: float = 6200  # What the waker pays for each thread that it wakes.
    wake_delay: float = 48000  # Until that thread runs.
    start_call: float = 21000  # What starting a thread costs its parent.
    start_delay: float = 26500  # From the same call until the thread runs.


@dataclass(frozen=True)
class Machine:
    cpus: int
    costs: Costs
    seed: int  # For the order in which threads are given CPUs. With 0 it is the CPUs' own.

    @property
    def nodes(self) -> int:
        return 2 if self.cpus >= CPUS_FOR_TWO_NODES else 1

    @property
    def cpus_per_cache(self) -> int:
        return min(self.cpus, CPUS_PER_CACHE)

    def plugin_arguments(self, round_limit_ns: int) -> str:
        values = {name: round(ns * 1000) for name, ns in asdict(self.costs).items()}
        values |= {"cpus": self.cpus, "cpus_per_node": self.cpus // self.nodes}
        values |= {"cpus_per_cache": self.cpus_per_cache, "seed": self.seed}
        values["round_limit"] = round_limit_ns * 1000
        return ",".join(f"{name}={value}" for name, value in values.items())

    def hwloc_variables(self) -> dict[str, str]:
        caches = self.cpus // self.nodes // self.cpus_per_cache
        shape = f"package:{self.nodes} [numa] l3:{caches} core:{self.cpus_per_cache} pu:1"
        return {"HWLOC_SYNTHETIC": shape, "HWLOC_THISSYSTEM": "1"}

    def write_system_files(self, root: Path) -> None:
        """QEMU opens a file under `root`, where there is one, in place of the system's."""
        files = {"proc/self/cgroup": ""}
        for name in ("online", "possible", "present"):
            files[f"sys/devices/system/cpu/{name}"] = f"0-{self.cpus - 1}\n"
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)


def can_model(cpus: int) -> bool:
    """Whether this many CPUs divide into equal nodes of whole caches."""
    step = 1 if cpus <= CPUS_PER_CACHE else CPUS_PER_CACHE * Machine(cpus, Costs(), 0).nodes
    return 2 <= cpus <= MAX_CPUS and cpus % step == 0
