"""The rows of the table, and what each one runs."""

from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class Row:
    name: str
    group: str
    title: str
    run: Run
    over: Run | None = None  # The figure is that of `run` divided by that of this.

    @property
    def has_ratio(self) -> bool:
        """Whether the figure is a time, which is set against the better peer's."""
        return self.over is None and self.group != "resources"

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


def plain(group: str, *entries: tuple[str, str]) -> list[Row]:
    """Rows that run the benchmark of their own name as it is."""
    return [Row(name, group, title, Run(name)) for name, title in entries]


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
        rows.append(Row(name, "programs", title, run))
        rows.append(Row(f"{name}_speedup", "speedups", title, alone, run))
    return rows


def growth_rows() -> list[Row]:
    titles = {
        "task_producer": "One producer",
        "task_tree": "Binary tree",
        "task_wavefront": "Wavefront",
        "task_chain": "Chain of dependences",
    }
    return [
        Row(f"{name}_x10", "growth", title, Run(name, times=10), Run(name))
        for name, title in titles.items()
    ]


def memory_row(name: str, title: str) -> Row:
    return Row(name, "resources", title, Run(name, every=10, cold=True))


def slowed_row(name: str, schedule: str, run: Run) -> Row:
    title = f"One slow thread (emulated): {schedule}"
    return Row(name, "placement", title, replace(run, threads=2))


# fmt: off
ROWS = [
    *plain("constructs",
           ("parallel", "Empty parallel region"),
           ("reduction", "`parallel for reduction`, 16 iterations"),
           ("barrier", "Barrier"),
           ("single", "`single`"),
           ("dynamic_1", "`dynamic,1`, per iteration"),
           ("dynamic_short", "64-iteration `dynamic,4` loop"),
           ("critical", "Contended `critical`"),
           ("lock", "Uncontended lock and unlock"),
           ("ordered", "`ordered`, per iteration")),
    *plain("tasks",
           ("task_producer", "One producer, empty tasks"),
           ("task_tree", "Binary tree with `taskwait`"),
           ("task_wavefront", "64 x 64 wavefront of dependences"),
           ("taskloop", "`taskloop grainsize(1)`")),
    *plain("waiting", (IDLE_ROW, "CPU burnt in a 20 ms pause")),
    Row("crowded_barrier", "waiting", "Barrier, four threads per CPU",
        Run("crowded_barrier", crowding=4)),
    Row("nested", "waiting", "Nested region, two threads per CPU", Run("nested", crowding=1)),
    Row("two_processes", "waiting", "Two processes on the same CPUs",
        Run("two_processes", crowding=1)),
    *plain("waiting", ("gaps", "Regions 10 us to 1 ms apart, wall time")),
    *plain("wake",
           ("after_10us", "After 10 us"),
           ("after_100us", "After 100 us"),
           ("after_1ms", "After 1 ms")),
    Row("bound_parallel", "placement", "Bound region over unbound region",
        Run("parallel", environment=BOUND), Run("parallel")),
    slowed_row("slowed_static", "`static`", Run("slowed_static")),
    slowed_row("slowed_dynamic", "`dynamic,1`", Run("slowed_dynamic")),
    slowed_row("slowed_weighted", "`dynamic,1`, speeds known",
               Run("slowed_dynamic", environment=TOLD_OF_SLOW_CORE)),
    *program_rows(),
    *growth_rows(),
    memory_row("queue_memory", "Peak memory, a million queued tasks"),
    memory_row("chain_memory", "Peak memory, a chain of 500,000 tasks"),
    Row("startup", "resources", "System calls beyond a bare core's", STARTUP),
]
# fmt: on
ROWS.sort(key=lambda row: list(GROUPS).index(row.group))
