#!/usr/bin/env python3
"""usage: apps_test.py BUILD_TREE    Tries bench/apps on stand-ins, which need no download."""

import importlib
import math
import sys
import unittest
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench/apps"))
measure, programs, run = map(importlib.import_module, ["measure", "programs", "run"])
BUILD = Path(sys.argv.pop(1))
USE_OPENMP = "import ctypes, os, sys; ctypes.CDLL('libgomp.so.1').omp_get_max_threads()\n"


def times_of(script: str, pattern: str | None, situation: str = "alone") -> Any:
    command = [sys.executable, "-Iuc", script]
    program = programs.Program("stand-in", "", "", lambda *_: command, pattern)
    bench = measure.Bench(BUILD, BUILD / "bin/heddle", rounds=2, limit=60)
    return bench.measure(program, measure.SITUATIONS[situation])


class Apps(unittest.TestCase):
    def test_a_job_reports_its_own_time_and_the_best_setting_is_named(self) -> None:
        job = "print('ready')\nfor _ in sys.stdin: print(os.getenv('OMP_NUM_THREADS', 4), 0.5)"
        row = run.row("job", "here", times_of(USE_OPENMP + job, None, "copies"), 60)
        self.assertEqual(row, "| job | here | 4.00 s | 1.00 s (1 thread) | 4.00 s | 1.00 | 4.00 |")

    def test_a_run_that_was_cut_off_gives_a_bound(self) -> None:
        times = dict.fromkeys(measure.BY_HAND, math.inf) | {measure.HEDDLE: 2}
        self.assertIn("over 10 s (no setting) | 2.00 s | under 0.20", run.row("", "", times, 10))

    def test_results_must_agree(self) -> None:
        with self.assertRaisesRegex(measure.Failure, "different results"):
            times_of(USE_OPENMP + "print(os.getenv('OMP_NUM_THREADS', 4))", "(.+)")

    def test_heddle_must_have_taken_over(self) -> None:
        with self.assertRaisesRegex(measure.Failure, "did not run on Heddle"):
            times_of("print(1)", "(.+)", "neighbours")


unittest.main()
