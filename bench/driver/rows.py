"""The rows of the table: what each one runs, and its target."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

HYBRID_MACHINE = Path(__file__).resolve().parent.parent / "hybrid.xml"


@dataclass(frozen=True)
class Run:
    """One way to start a benchmark. Rows that name equal runs share their measurements."""

    benchmark: str
    times: int = 1  # A factor on the benchmark's size.
    threads: int | None = None  # None for each count of the sweep.
    crowding: int | None = None  # Threads per CPU, on only as many CPUs as the sweep's count.
    environment: tuple[tuple[str, str], ...] = ()
    every: int = 1  # A long run takes part only in every so many rounds.
    cold: bool = False  # One sample in a fresh process.


class Aim(Enum):
    OF_PEER = auto()  # At most this ratio to the better peer.
    AT_MOST = auto()
    PER_THREAD = auto()  # At least this much for each thread.


@dataclass(frozen=True)
class Row:
    name: str
    group: str
    title: str
    run: Run
    target: float | None = None
    aim: Aim = Aim.OF_PEER
    over: Run | None = None  # The figure is that of `run` divided by that of this.

    @property
    def runs(self) -> list[Run]:
        return [self.run, self.over] if self.over else [self.run]


FLOOR = Run("round_trip", threads=2)
STARTUP = Run("startup", threads=2, every=4)  # Counted with strace, not timed.
BOUND = (("OMP_PROC_BIND", "close"), ("OMP_PLACES", "threads"))
TOLD_OF_SLOW_CORE = (*BOUND, ("HWLOC_XMLFILE", str(HYBRID_MACHINE)))

GROUPS = {
    "constructs": "Constructs",
    "tasks": "Tasks, each",
    "waiting": "Crowding and idling",
    "wake": "One region after serial work",
    "placement": "Placement",
    "programs": "Whole programs",
    "speedups": "Speed-up over one thread",
    "growth": "Time per task at ten times the count",
    "resources": "Memory and start-up",
}
GROUPS_IN_MEAN = ("constructs", "tasks", "waiting")
IDLE_ROW = "idle_cpu"
# The fewest cache-line transfers, one after another, for two threads. docs/performance.md says why.
TRANSFERS = {
    "parallel": 2,
    "reduction": 4,
    "barrier": 1,
    "single": 1,
    "dynamic_short": 2,
    "ordered": 1,
}
MEAN_TARGET = 0.5
WORST_ROW_TARGET = 1.1


def plain(group: str, *entries: tuple[str, str, float | None]) -> list[Row]:
    """Rows that run the benchmark of their own name as it is."""
    return [Row(name, group, title, Run(name), target) for name, title, target in entries]


def program_rows() -> list[Row]:
    of_tasks = {
        "fibonacci": "Fibonacci(25)",
        "queens": "10 queens",
        "merge_sort": "Merge sort of 100,000",
        "tree_search": "Unbalanced tree search",
        "cholesky": "Cholesky, 24 x 24 tiles of 32 x 32",
    }
    of_regions = {
        "conjugate_gradient": "Conjugate gradient, 64 x 64",
        "multigrid": "Multigrid, 127 x 127",
        "breadth_first": "Breadth-first search of 100,000",
    }
    rows = []
    for name, title in (of_tasks | of_regions).items():
        run = Run(name, every=2)
        alone = replace(run, threads=1)
        efficiency = 0.85 if name in of_tasks else None
        rows.append(Row(name, "programs", title, run, 1.0))
        rows.append(
            Row(f"{name}_speedup", "speedups", title, alone, efficiency, Aim.PER_THREAD, run)
        )
    return rows


def growth_rows() -> list[Row]:
    titles = {
        "task_producer": "One producer",
        "task_tree": "Binary tree",
        "task_wavefront": "Wavefront",
        "task_chain": "Chain of dependences",
    }
    return [
        Row(f"{name}_x10", "growth", title, Run(name, times=10), 1.2, Aim.AT_MOST, Run(name))
        for name, title in titles.items()
    ]


def memory_row(name: str, title: str) -> Row:
    return Row(name, "resources", title, Run(name, every=10, cold=True), 64, Aim.AT_MOST)


def slowed_row(name: str, schedule: str, run: Run, target: float | None = None) -> Row:
    title = f"One slow thread (emulated): {schedule}"
    return Row(name, "placement", title, replace(run, threads=2), target)


# fmt: off
ROWS = [
    *plain("constructs",
           ("parallel", "Empty parallel region", 0.5),
           ("reduction", "`parallel for reduction`, 16 iterations", 0.6),
           ("barrier", "Barrier", 0.8),
           ("single", "`single`", 0.8),
           ("dynamic_1", "`dynamic,1`, per iteration", 0.7),
           ("dynamic_short", "64-iteration `dynamic,4` loop", 0.6),
           ("critical", "Contended `critical`", 1.0),
           ("lock", "Uncontended lock and unlock", 1.0),
           ("ordered", "`ordered`, per iteration", 1.0)),
    *plain("tasks",
           ("task_producer", "One producer, empty tasks", 0.5),
           ("task_tree", "Binary tree with `taskwait`", 0.2),
           ("task_wavefront", "64 x 64 wavefront of dependences", 0.5),
           ("taskloop", "`taskloop grainsize(1)`", 1.0)),
    *plain("waiting", (IDLE_ROW, "CPU burnt in a 20 ms pause", 0.1)),
    Row("crowded_barrier", "waiting", "Barrier, four threads per CPU",
        Run("crowded_barrier", crowding=4), 0.8),
    Row("nested", "waiting", "Nested region, two threads per CPU", Run("nested", crowding=1), 0.7),
    Row("two_processes", "waiting", "Two processes on the same CPUs",
        Run("two_processes", crowding=1), 1.0),
    *plain("waiting", ("gaps", "Regions 10 us to 1 ms apart, wall time", 1.0)),
    *plain("wake",
           ("after_10us", "After 10 us", None),
           ("after_100us", "After 100 us", None),
           ("after_1ms", "After 1 ms", None)),
    Row("bound_parallel", "placement", "Bound region over unbound region",
        Run("parallel", environment=BOUND), 1.1, Aim.AT_MOST, Run("parallel")),
    slowed_row("slowed_static", "`static`", Run("slowed_static")),
    slowed_row("slowed_dynamic", "`dynamic,1`", Run("slowed_dynamic"), 1.0),
    slowed_row("slowed_weighted", "`dynamic,1`, speeds known",
               Run("slowed_dynamic", environment=TOLD_OF_SLOW_CORE), 1.0),
    *program_rows(),
    *growth_rows(),
    memory_row("queue_memory", "Peak memory, a million queued tasks"),
    memory_row("chain_memory", "Peak memory, a chain of 500,000 tasks"),
    Row("startup", "resources", "System calls beyond a bare core's", STARTUP, 30, Aim.AT_MOST),
]
# fmt: on
ROWS.sort(key=lambda row: list(GROUPS).index(row.group))
