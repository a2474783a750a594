"""The rows of the table. Each is a benchmark of the same name in constructs/."""

from dataclasses import dataclass

Settings = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    peer_settings: Settings = ()
    options: tuple[str, ...] = ()  # For the benchmark's program.
    # The compilers differ in how much they leave to the runtime, so each build of the benchmark is
    # compared only with the peer that runs the same one.
    by_compiler: bool = False


# The peers would spin through the pause: libomp for 200 ms, and libgomp for a count of polls.
SLEEP_SOON = (("KMP_BLOCKTIME", "1"), ("GOMP_SPINCOUNT", "1000"))

ROWS = (
    Row("region", "Empty region"),
    Row("resized_region", "Two regions, of n - 1 and n threads"),
    Row("reduction", "`parallel for reduction`", by_compiler=True),
    Row("nested", "n / 8 regions of 8 inside a region"),
    Row("wake", "Region whose team sleeps", peer_settings=SLEEP_SOON),
    Row("barrier", "Barrier"),
    Row("single", "`single`"),
    Row("dynamic_short", "`dynamic`, 8n empty iterations"),
    Row("dynamic_long", "`dynamic`, 64n of 0 to 400 ns"),
    Row("guided", "`guided`, 64n empty iterations"),
    Row("ordered", "`ordered`, per iteration"),
    Row("doacross", "Doacross of n x 4, per iteration"),
    Row("lock", "Contended lock, per turn"),
    Row("critical", "Contended `critical`, per turn"),
    Row("task_each", "Barrier after one empty task each"),
    Row("task_producer", "One producer, 2n tasks of 5 us"),
    Row("task_tree", "Task tree, 4n leaves of 5 us"),
    Row("task_priority", "n tasks of 5 us with priorities"),
    Row("task_reduction", "Reduction over n tasks of 5 us"),
)
