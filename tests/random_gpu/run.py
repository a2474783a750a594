#!/usr/bin/env python3
"""Builds random target regions with `heddle --gpu`, and runs them on the virtual GPU."""

import argparse
import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from language import C, Fortran
from regions import Generator

LANGUAGES = {"c": C(), "fortran": Fortran()}
LEVELS = ["-O2", "-O0", "-O2 -g", "-O0 -g", "-O3", "-O1"]
# flang lacks many forms, and may refuse one at its line.
REFUSAL = re.compile(r'error: loc\(".*random.f90":\d+.*|random.f90:\d+:\d+: error.*')


def attempt(folder: str, *command: str | Path) -> str | None:
    """The command's output if it fails."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"OMP_TARGET_OFFLOAD": "mandatory"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return f"{done.stdout}(status {done.returncode})" if done.returncode else None


def check(options: argparse.Namespace, seed: int, cases: list[int]) -> str | None:
    language = LANGUAGES[options.language]
    level = LEVELS[seed % len(LEVELS)].split()
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "random" + language.suffix), Path(folder, "random")
        source.write_text(Generator(language, seed).program(cases))
        build = [options.heddle, language.command, "--gpu", "-w", *level, source, "-o", program]
        run = [options.heddle, "run", "--virtual-gpu", "--seed", str(seed + 1)]
        if options.keep:
            return attempt(folder, *build, "-o", options.keep / f"random-{options.language}-{seed}")
        return attempt(folder, *build) or attempt(
            folder, *run, "--step-limit", "2000000000", "--", program
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heddle", type=os.path.abspath, help="the heddle command")
    parser.add_argument("seeds", type=int, nargs="*", help="without any: fresh ones, for a time")
    parser.add_argument("--language", choices=LANGUAGES, default="c")
    parser.add_argument("--cases", type=int, default=8, help="regions in each program")
    parser.add_argument("--seconds", type=float, default=float(os.environ.get("DURATION", 1200)))
    parser.add_argument(
        "--keep",
        type=lambda name: Path(name).resolve(),
        metavar="FOLDER",
        help="only build, into this folder",
    )
    parser.add_argument("--print", type=int, metavar="CASE", help="print one case and do no more")
    options = parser.parse_intermixed_args()
    if options.print is not None:
        for seed in options.seeds:
            print(Generator(LANGUAGES[options.language], seed).program([options.print]), end="")
        return

    end = time.monotonic() + options.seconds
    fresh = itertools.takewhile(
        lambda _: time.monotonic() < end, itertools.count(random.randrange(10**9))
    )
    programs = failures = refusals = 0
    for seed in options.seeds or fresh:
        programs += 1
        if problem := check(options, seed, list(range(options.cases))):
            if options.language == "fortran" and (refusal := REFUSAL.search(problem)):
                print(f"seed {seed} is refused: {refusal[0]}")
                refusals += 1
                continue
            failures += 1
            print(f"seed {seed} ({LEVELS[seed % len(LEVELS)]}): {problem[:1500]}", flush=True)
    print(f"{programs} programs of {options.cases} regions, {refusals} refused, {failures} failed")
    sys.exit(failures != 0 or refusals == programs)


if __name__ == "__main__":
    main()
