"""The command line."""

import argparse
import os
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from .chart import as_svg
from .contenders import find_peers, heddle_builds
from .measure import Runner, can_trace, job_of
from .results import Results, Runtime, cell_of, describe_machine, line_of
from .rows import FLOOR, ROWS, STARTUP, Row
from .tables import as_markdown, as_text, with_new_results

PROJECT = Path(__file__).resolve().parents[2]
EXAMPLES = """examples:
  bench/run.py                              every row, on 2 threads and up to all CPUs
  bench/run.py barrier 'task_*'             some rows
  bench/run.py constructs --against old/    a group, beside a copy of an earlier lib/heddle
  bench/run.py --load results.json --update-docs
"""


def positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def thread_list(text: str) -> list[int]:
    return sorted({positive(part) for part in text.split(",")})


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    return name, value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run.py",
        description="Measures Heddle beside libgomp and libomp, interleaved in short rounds.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("patterns", nargs="*", metavar="ROW", help="names of rows or groups; * and ? match")
    add("--list", action="store_true", help="list the rows")
    add("--rounds", type=positive, default=16, metavar="N", help="default: %(default)s")
    add("--threads", type=thread_list, metavar="N,N", help="default: 2, 4, 8... and all CPUs")
    add("--peers", default="fetch", metavar="FROM", help="fetch, system, none or a conda prefix")
    add("--against", type=Path, metavar="DIR", help="also measure the Heddle in this folder")
    add("--set", type=assignment, action="append", default=[], metavar="NAME=VALUE",
        help="a setting for every runtime; those in the environment are dropped")  # fmt: skip
    add("--build", type=Path, default=PROJECT / "build", metavar="DIR", help="the build tree")
    add("--output", type=Path, metavar="DIR", help="for results.*; default: the tree's bench/")
    add("--load", type=Path, metavar="JSON", help="report these results and measure nothing")
    add("--update-docs", action="store_true", help="rewrite docs/performance.md and its chart")
    add("--quick", action="store_true", help="one tiny round, which only checks the results")
    add("--verbose", action="store_true", help="print each command")
    return parser.parse_intermixed_args()


def select_rows(patterns: list[str]) -> list[Row]:
    def matches(row: Row, pattern: str) -> bool:
        return any(fnmatchcase(name, pattern.lower()) for name in (row.name, row.group))

    for pattern in patterns:
        if not any(matches(row, pattern) for row in ROWS):
            raise SystemExit(f"bench: no row or group matches '{pattern}'; --list shows them")
    return [row for row in ROWS if not patterns or any(matches(row, p) for p in patterns)]


def default_sweep(cpus: int) -> list[int]:
    return sorted({2**power for power in range(1, cpus.bit_length())} | {max(cpus, 2)})


def measure(arguments: argparse.Namespace, rows: list[Row]) -> Results:
    programs = arguments.build.resolve() / "bench"
    if not (programs / "bench-clang").exists():
        raise SystemExit(f"bench: the benchmarks are not in {programs}; `make bench` builds them")
    contenders = heddle_builds(arguments.build / "lib/heddle", "heddle")
    contenders += heddle_builds(arguments.against, "other") if arguments.against else []
    contenders += find_peers(arguments.peers, programs / "peers")
    if any(row.run == STARTUP for row in rows) and not can_trace():
        print("bench: strace cannot run here, so system calls are not counted", file=sys.stderr)
        rows = [row for row in rows if row.run != STARTUP]

    cpus = len(os.sched_getaffinity(0))
    # A row whose runs all fix their thread count appears once, whatever the sweep.
    lines = dict.fromkeys(
        (row, row.runs[-1].threads or threads)
        for threads in arguments.threads or default_sweep(cpus)
        for row in rows
    )
    floor = job_of(FLOOR, 2)
    jobs = dict.fromkeys(job_of(run, threads) for row, threads in lines for run in row.runs)
    rounds = 1 if arguments.quick else arguments.rounds
    runner = Runner(programs, arguments.quick, arguments.verbose, dict(arguments.set))
    measured = runner.measure([floor, *jobs], contenders, rounds)

    method = f"the median of up to {rounds} interleaved rounds, and in brackets the best"
    method = "a quick check, whose figures mean nothing" if arguments.quick else method
    return Results(
        describe_machine(cpus),
        method + "".join(f"; {name}={value}" for name, value in arguments.set),
        [Runtime(each.name, each.role, each.origin) for each in contenders],
        cell_of(measured[floor, contenders[0]]),
        sorted(
            (line_of(row, threads, contenders, measured) for row, threads in lines),
            key=lambda line: [row.name for row in ROWS].index(line.name),
        ),
    )


def load(path: Path) -> Results:
    try:
        return Results.load(path)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SystemExit(f"bench: {path} is not a file of results ({error!r})") from None


def report(results: Results, output: Path, update_docs: bool) -> None:
    print(as_text(results))
    output.mkdir(parents=True, exist_ok=True)
    results.save(output / "results.json")
    (output / "results.md").write_text(as_markdown(results))
    (output / "results.svg").write_text(as_svg(results))
    print(f"\nWritten to {output}: results.json, results.md, results.svg")
    if update_docs:
        page = PROJECT / "docs/performance.md"
        section = f"![Heddle's cost in each row](performance.svg)\n\n{as_markdown(results)}"
        page.write_text(with_new_results(page.read_text(), section))
        page.with_suffix(".svg").write_text(as_svg(results))


def main() -> int:
    """Fails when Heddle gives a wrong result or none."""
    arguments = parse_arguments()
    rows = select_rows(arguments.patterns)
    if arguments.list:
        for row in rows:
            print(f"{row.group:11} {row.name:27} {row.title.replace('`', '')}")
        return 0
    try:
        results = load(arguments.load) if arguments.load else measure(arguments, rows)
        report(results, arguments.output or arguments.build / "bench", arguments.update_docs)
    except OSError as error:
        raise SystemExit(f"bench: {error}") from None
    except KeyboardInterrupt:
        return 130
    ours = results.names("heddle")
    return int(any(line.cells[name].failure for line in results.lines for name in ours))
