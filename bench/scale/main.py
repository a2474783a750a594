"""The command line."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from fnmatch import fnmatchcase
from pathlib import Path

from driver.contenders import Contender, find_peers, heddle_builds
from driver.main import PROJECT, assignment, positive, thread_list
from driver.tables import bullets

from .calibration import Calibrator
from .machine import Costs, Machine, can_model
from .report import Line, as_markdown, as_text, explanation, rewrite_section, summary, time_table
from .rows import ROWS, Row
from .runs import Failure, Result, Runner, require_qemu

PAGE = PROJECT / "docs/scaling.md"
RUNTIMES = ("heddle-gcc", "heddle-clang", "libgomp", "libomp")
EXAMPLES = """examples:
  bench/run_scale.py                                every row, on 16, 64 and 256 threads
  bench/run_scale.py --threads 64 barrier 'task_*'  some rows
  bench/run_scale.py --threads 256 --runtimes heddle-gcc --explain region
  bench/run_scale.py --threads 64,256 --update-docs
"""


def machine_sizes(text: str) -> list[int]:
    sizes = thread_list(text)
    for size in sizes:
        if not can_model(size):
            raise argparse.ArgumentTypeError(
                f"the model has 2 to 8 CPUs, or a multiple of 8 up to 64 or of 16 up to 256, "
                f"and not {size}"
            )
    return sizes


def runtime_list(text: str) -> list[str]:
    wanted = [word.strip().lower() for word in text.split(",")]
    for word in wanted:
        if word not in (*RUNTIMES, "heddle"):
            raise argparse.ArgumentTypeError(f"'{word}' is not heddle, {', '.join(RUNTIMES)}")
    return [name for name in RUNTIMES if name in wanted or name.partition("-")[0] in wanted]


def cost(text: str) -> tuple[str, float]:
    name, value = (part.strip().lower() for part in assignment(text))
    if name not in asdict(Costs()):
        raise argparse.ArgumentTypeError(f"'{name}' is not {', '.join(asdict(Costs()))}")
    if not value.replace(".", "", 1).isdecimal() or not 0.001 <= float(value) <= 1e6:
        raise argparse.ArgumentTypeError(f"'{value}' is not a time from 0.001 to 1000000 ns")
    return name, float(value)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run_scale.py",
        description="Runs Heddle, libgomp and libomp on a modelled machine of up to 256 CPUs.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("patterns", nargs="*", metavar="ROW", help="names of rows; * and ? match")
    add("--list", action="store_true", help="list the rows")
    add("--threads", type=machine_sizes, default="16,64,256", metavar="N,N",
        help="default: %(default)s")  # fmt: skip
    add("--runtimes", type=runtime_list, default=RUNTIMES, metavar="NAME,NAME",
        help=f"of heddle, {', '.join(RUNTIMES)}; default: all")  # fmt: skip
    add("--heddle", type=Path, metavar="DIR", help="the folder of libomp-heddle.so to measure")
    add("--against", type=Path, metavar="DIR", help="also measure the Heddle in this folder")
    add("--peers", default="fetch", metavar="FROM", help="fetch, system, none or a conda prefix")
    add("--set", type=assignment, action="append", default=[], metavar="NAME=VALUE",
        help="a setting for every runtime; those in the environment are dropped")  # fmt: skip
    add("--cost", type=cost, action="append", default=[], metavar="NAME=NS",
        help="change one of the machine's costs")  # fmt: skip
    add("--seeds", type=positive, default=1, metavar="N", help="average over N thread placements")
    add("--samples", type=positive, metavar="N", help="default: 3 up to 16 threads, and then 1")
    add("--in-order", action="store_true", help="place threads on CPUs in the order of their start")
    add("--explain", action="store_true", help="show where Heddle waits for cache lines")
    add("--calibrate", type=positive, nargs="?", const=10, metavar="ROUNDS",
        help="compare the model with two real CPUs, which must be idle")  # fmt: skip
    add("--update-docs", action="store_true", help="rewrite the tables in docs/scaling.md")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
        help="runs at a time; default: %(default)s")  # fmt: skip
    add("--build", type=Path, default=PROJECT / "build", metavar="DIR", help="the build tree")
    add("--verbose", action="store_true", help="print each command")
    arguments = parser.parse_intermixed_args()
    changes = (arguments.patterns, arguments.set, arguments.cost, arguments.in_order)
    if arguments.update_docs and any(changes):
        parser.error("--update-docs takes no rows, --set, --cost or --in-order")
    return arguments


def matching_rows(patterns: list[str]) -> list[Row]:
    chosen = set() if patterns else set(ROWS)
    for pattern in patterns:
        found = {row for row in ROWS if fnmatchcase(row.name, pattern.lower())}
        if not found:
            raise SystemExit(f"bench: no row matches '{pattern}'; --list shows them")
        chosen |= found
    return [row for row in ROWS if row in chosen]


def find_contenders(arguments: argparse.Namespace) -> list[Contender]:
    def name_of(each: Contender) -> str:
        return each.name.split()[0] if each.role == "peer" else f"heddle-{each.compiler}"

    found = []
    if any(name.startswith("heddle") for name in arguments.runtimes):
        found += heddle_builds(arguments.heddle or arguments.build / "lib/heddle", "heddle")
        found += heddle_builds(arguments.against, "other") if arguments.against else []
    if any(name.startswith("lib") for name in arguments.runtimes):
        found += find_peers(arguments.peers, arguments.build.resolve() / "bench/peers")
    if not found:
        raise SystemExit("bench: these options leave no runtime to run")
    return [each for each in found if name_of(each) in arguments.runtimes]


def measure(
    runner: Runner, rows: list[Row], contenders: list[Contender], machines: list[Machine], jobs: int
) -> list[Line]:
    def run(row: Row, contender: Contender) -> list[Result]:
        try:
            return [runner.on_model(row, contender, machine) for machine in machines]
        except Failure as failure:
            where = f"{row.name} on {contender.name} with {machines[0].cpus} threads"
            print(f"bench: {where}: {failure}", file=sys.stderr)
            return []

    pool = ThreadPoolExecutor(jobs)
    try:
        runs = {(row, each): pool.submit(run, row, each) for row in rows for each in contenders}
        return [Line(row, {each: runs[row, each].result() for each in contenders}) for row in rows]
    finally:
        pool.shutdown(cancel_futures=True)


def sweep(arguments: argparse.Namespace, runner: Runner, rows: list[Row]) -> bool:
    """Returns whether Heddle gave every result."""
    contenders = find_contenders(arguments)
    costs = replace(Costs(), **dict(arguments.cost))
    seeds = [0] if arguments.in_order else range(1, arguments.seeds + 1)
    print("These times come from a model, and are not measurements (docs/scaling.md).")
    sections, complete = [], True
    for threads in arguments.threads:
        machines = [Machine(threads, costs, seed) for seed in seeds]
        lines = measure(runner, rows, contenders, machines, arguments.jobs)
        print("", as_text(time_table(threads, lines, False)), summary(lines), sep="\n", flush=True)
        sections += [as_markdown(time_table(threads, lines, True)), summary(lines)]
        for line in lines:
            for each, results in line.results.items():
                complete &= bool(results) or each.role != "heddle"
                if arguments.explain and results and each.role != "peer":
                    print("", explanation(f"{line.row.name}, {each.name}", results[0]), sep="\n")
    if arguments.update_docs:
        rewrite_section(PAGE, "results", "\n\n".join(sections))
    return complete


def calibrate(arguments: argparse.Namespace, runner: Runner, rows: list[Row]) -> None:
    if len(os.sched_getaffinity(0)) < 2:
        raise SystemExit("bench: calibration needs two CPUs")
    calibrator = Calibrator(runner, find_contenders(arguments), arguments.calibrate)
    table, remarks = calibrator.calibrate(rows)
    print(as_text(table), "", *remarks, sep="\n")
    if arguments.update_docs:
        rewrite_section(PAGE, "calibration", "\n".join([*bullets(remarks), as_markdown(table)]))


def main() -> int:
    """Fails when Heddle gives a wrong result or none. A missed target is reported, not failed."""
    arguments = parse_arguments()
    rows = matching_rows(arguments.patterns)
    if arguments.list:
        print("\n".join(f"{row.name:16} {row.title.replace('`', '')}" for row in rows))
        return 0
    programs = arguments.build.resolve() / "bench/scale"
    if not all((programs / name).exists() for name in ("model.so", "rows-gcc", "rows-clang")):
        raise SystemExit(f"bench: the model is not in {programs}; `make bench-scale` builds it")
    require_qemu()
    runner = Runner(programs, dict(arguments.set), arguments.verbose, arguments.samples)
    try:
        if arguments.calibrate:
            calibrate(arguments, runner, rows)
            return 0
        return int(not sweep(arguments, runner, rows))
    except (OSError, Failure) as error:
        raise SystemExit(f"bench: {error}") from None
    except KeyboardInterrupt:
        return 130
