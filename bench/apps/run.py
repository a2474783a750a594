#!/usr/bin/env python3
"""Installs unmodified programs, and times them on their own runtime and on Heddle.

docs/real-programs.md describes the method.
"""

import argparse
import math
import signal
import statistics
import subprocess
import sys
from pathlib import Path

from measure import BY_HAND, CPUS, DEFAULT, HEDDLE, SITUATIONS, Bench, Failure
from programs import PROGRAMS, version

PAGE = Path(__file__).resolve().parents[2] / "docs/performance.md"
BEGIN_MARKER, END_MARKER = "<!-- programs: begin -->", "<!-- programs: end -->"
HEADER = [
    "| Program | Situation | Own runtime | Best by hand | Heddle | Over own | Over best |",
    "|---|---|--:|--:|--:|--:|--:|",
]


def names(text: str, known: list[str]) -> list[str]:
    wanted = [name.strip().lower() for name in text.split(",") if name.strip()]
    if not wanted or not set(wanted) <= set(known):
        raise argparse.ArgumentTypeError(f"expected some of {','.join(known)}")
    return wanted


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="Heddle's build tree")
    parser.add_argument("--cache", type=Path, help="where to install (BUILD/bench/apps/packages)")
    parser.add_argument("--output", type=Path, help="the table (BUILD/bench/apps/results.md)")
    for option, known in ("programs", [p.name for p in PROGRAMS]), ("situations", list(SITUATIONS)):
        parser.add_argument(
            f"--{option}",
            type=lambda text, known=known: names(text, known),  # type: ignore[misc]
            default=known,
            help=f"some of {','.join(known)}",
        )
    parser.add_argument("--rounds", type=int, default=3, help="runs of each cell (3)")
    parser.add_argument("--limit", type=float, default=6, help="seconds for one run (6)")
    parser.add_argument("--install", action="store_true", help="install, and time nothing")
    parser.add_argument("--update-docs", action="store_true", help="rewrite the table in the docs")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not 0 < arguments.limit < math.inf:
        parser.error("--rounds and --limit must be above 0")
    return arguments


def seconds(value: float, limit: float) -> str:
    return f"{value:.2f} s" if value < math.inf else f"over {limit:g} s"


def ratio(heddle: float, other: float, limit: float) -> str:
    if heddle == math.inf:
        return "-" if other == math.inf else f"over {limit / other:.2f}"
    return f"under {heddle / limit:.2f}" if other == math.inf else f"{heddle / other:.2f}"


def row(program: str, situation: str, times: dict[str, float], limit: float) -> str:
    best = min(BY_HAND, key=times.__getitem__)
    cells = [program, situation, seconds(times[DEFAULT], limit)]
    cells += [f"{seconds(times[best], limit)} ({best})", seconds(times[HEDDLE], limit)]
    cells += [ratio(times[HEDDLE], times[other], limit) for other in (DEFAULT, best)]
    return f"| {' | '.join(cells)} |"


def summary(rows: list[dict[str, float]], bench: Bench) -> str:
    """A run that was cut off counts as the limit."""
    cut = [{column: min(value, bench.limit) for column, value in row.items()} for row in rows]
    over_own = [times[HEDDLE] / times[DEFAULT] for times in cut]
    over_best = [times[HEDDLE] / min(times[column] for column in BY_HAND) for times in cut]
    return (
        f"In the geometric mean Heddle takes {statistics.geometric_mean(over_own):.2f} of the own "
        f"runtime's time and {statistics.geometric_mean(over_best):.2f} of the best by hand; its "
        f"worst row takes {max(over_best):.2f}. Medians of {bench.rounds} rounds on {CPUS} CPUs."
    )


def update_docs(table: str) -> None:
    before, _, rest = PAGE.read_text().partition(BEGIN_MARKER)
    _, found, after = rest.partition(END_MARKER)
    if not found:
        raise Failure(f"{PAGE} lacks {BEGIN_MARKER} or {END_MARKER}")
    PAGE.write_text(f"{before}{BEGIN_MARKER}\n{table}{END_MARKER}{after}")


def main() -> None:
    arguments = parse_arguments()
    folder = arguments.build.resolve() / "bench/apps"
    cache = (arguments.cache or folder / "packages").resolve()
    output = arguments.output or folder / "results.md"
    bench = Bench(
        cache, arguments.build.resolve() / "bin/heddle", arguments.rounds, arguments.limit
    )
    programs = [program for program in PROGRAMS if program.name in arguments.programs]
    for program in programs:
        program.install(cache)
    if arguments.install:
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    rows = []
    with output.open("w", buffering=1) as table:

        def show(line: str) -> None:
            print(line, flush=True)
            print(line, file=table)

        show("\n".join(HEADER))
        for program in programs:
            for situation in map(SITUATIONS.__getitem__, arguments.situations):
                rows.append(bench.measure(program, situation))
                show(row(program.name, situation.title, rows[-1], bench.limit))
        packages = {p.package: version(cache / p.folder, p.package) for p in programs}
        versions = ", ".join(f"{package} {number}" for package, number in packages.items())
        show(f"\n{summary(rows, bench)} Versions: {versions}.")
    if arguments.update_docs:
        update_docs(output.read_text())


if __name__ == "__main__":
    # The jobs that wait for their turn are stopped, and would stay behind.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("bench-apps: told to stop"))
    try:
        main()
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench-apps: {error}")
