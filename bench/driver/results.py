"""Turns measurements into figures, ratios and means, and keeps them as JSON."""

import json
import platform
import re
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from statistics import geometric_mean, median, mode

from .contenders import Contender
from .measure import Measurements, Series, job_of
from .rows import GROUPS_IN_MEAN, IDLE_ROW, ROWS, Row


@dataclass
class Cell:
    """One runtime's figure in one row."""

    median: float | None = None
    best: float | None = None  # None for a quotient of two runs.
    ratio: float | None = None  # To the better peer.
    note: str = ""
    failure: str = ""
    rounds: list[float] = field(default_factory=list)


@dataclass
class Line:
    """One row at one thread count."""

    name: str
    group: str
    title: str
    threads: int
    unit: str
    cells: dict[str, Cell]
    ratio: float | None  # Of Heddle's slower front end to the better peer.
    ratio_of_best: float | None  # The same for their best rounds.


@dataclass
class Runtime:
    name: str
    role: str
    origin: str


@dataclass
class Results:
    machine: str
    method: str
    runtimes: list[Runtime]
    floor: Cell
    lines: list[Line]

    def save(self, path: Path) -> None:
        means = {threads: asdict(mean) for threads, mean in self.means().items()}
        path.write_text(json.dumps(asdict(self) | {"means": means}, indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        data = json.loads(path.read_text())
        for line in data["lines"]:
            line["cells"] = {name: Cell(**cell) for name, cell in line["cells"].items()}
        lines = [Line(*(line[each.name] for each in fields(Line))) for line in data["lines"]]
        runtimes = [Runtime(**runtime) for runtime in data["runtimes"]]
        return Results(data["machine"], data["method"], runtimes, Cell(**data["floor"]), lines)

    def names(self, role: str) -> list[str]:
        return [runtime.name for runtime in self.runtimes if runtime.role == role]

    def at(self, threads: int) -> list[Line]:
        return [line for line in self.lines if line.threads == threads]

    def thread_counts(self) -> list[int]:
        return sorted({line.threads for line in self.lines})

    def means(self) -> dict[int, "Mean"]:
        means = {threads: mean_of(self.at(threads)) for threads in self.thread_counts()}
        return {threads: mean for threads, mean in means.items() if mean}


@dataclass
class Mean:
    all_rows: float
    without_idle: float
    of_best: float
    of_best_without_idle: float
    worst_row: str
    worst: float
    rows: int
    of_rows: int


def means_of(ratios: dict[str, float]) -> tuple[float, float]:
    """With and without the idle row."""
    busy = (ratio for name, ratio in ratios.items() if name != IDLE_ROW)
    return geometric_mean(ratios.values()), geometric_mean(busy)


def mean_of(lines: list[Line]) -> Mean | None:
    lines = [line for line in lines if line.group in GROUPS_IN_MEAN]
    ratios = {line.name: line.ratio for line in lines if line.ratio}
    if len(ratios) < 2:
        return None
    worst = max(ratios, key=ratios.__getitem__)
    return Mean(
        *means_of(ratios),
        *means_of({line.name: line.ratio_of_best for line in lines if line.ratio_of_best}),
        worst,
        ratios[worst],
        len(ratios),
        sum(row.group in GROUPS_IN_MEAN for row in ROWS),
    )


def cell_of(series: Series, over: Series | None = None) -> Cell:
    failure = series.failure or (over.failure if over else "")
    if failure:
        return Cell(failure=failure)
    if over:
        quotients = [a / b for a, b in zip(series.values, over.values, strict=False)]
        # The two runs of one round rarely come from near and far cores.
        return Cell(median(quotients), rounds=quotients)
    values = series.values
    return Cell(median(values), min(values), note=mode(series.notes), rounds=values)


def line_of(row: Row, threads: int, contenders: list[Contender], measured: Measurements) -> Line:
    series = {c: [measured[job_of(run, threads), c] for run in row.runs] for c in contenders}
    cells = {contender: cell_of(*series[contender]) for contender in contenders}

    def figures(role: str) -> list[float]:
        return [
            cell.median for c, cell in cells.items() if c.role == role and cell.median is not None
        ]

    def best(role: str) -> list[float]:
        return [cell.best for c, cell in cells.items() if c.role == role and cell.best is not None]

    broken = any(cell.failure for c, cell in cells.items() if c.role == "heddle")
    ratio = ratio_of_best = None
    if row.has_ratio and figures("peer"):
        for cell in cells.values():
            cell.ratio = None if cell.median is None else cell.median / min(figures("peer"))
        if not broken:
            ratio = max(figures("heddle")) / min(figures("peer"))
            ratio_of_best = max(best("heddle")) / min(best("peer"))
    unit = "x" if row.over else max(each[0].unit for each in series.values())
    named = {contender.name: cell for contender, cell in cells.items()}
    return Line(row.name, row.group, row.title, threads, unit, named, ratio, ratio_of_best)


def describe_machine(cpus: int) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(
        r"^model name\s*: (.+)", cpuinfo.read_text() if cpuinfo.exists() else "", re.M
    )
    return f"{model[1] if model else platform.machine()}, {cpus} CPUs"
