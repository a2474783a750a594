#!/usr/bin/env python3
"""usage: scale_test.py BUILD_TREE

Runs the model of a large machine. Its times are virtual, so they do not depend on this machine.
"""

import subprocess
import sys
import unittest
from pathlib import Path

COMMAND = Path(__file__).resolve().parents[2] / "bench/run_scale.py"
TREE = sys.argv.pop(1)


def attempt(words: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-B", str(COMMAND), "--build", TREE, "--peers", "system"]
    return subprocess.run(command + words.split(), capture_output=True, text=True, check=False)


class ModelTest(unittest.TestCase):
    def output(self, words: str) -> str:
        done = attempt(words)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def time(self, row: str, words: str) -> float:
        lines = (line.split() for line in self.output(f"{row} {words}").splitlines())
        return next(float(cells[1].replace(",", "")) for cells in lines if cells[:1] == [row])

    def test_every_row_checks_out_on_heddle(self) -> None:
        table = self.output("--threads 16 --runtimes heddle")
        for line in self.output("--list").splitlines():
            self.assertRegex(table, rf"(?m)^{line.split()[0]} +[\d,.]+ +[\d,.]+$")

    def test_a_run_repeats(self) -> None:
        words = "task_tree --threads 16 --runtimes heddle-gcc"
        self.assertEqual(self.output(words), self.output(words))

    def test_a_loop_is_shared_out_in_virtual_time(self) -> None:
        share = 64 * 200
        time = self.time("dynamic_long", "--threads 8 --runtimes libgomp --cost same_cache=1")
        self.assertTrue(share < time < 1.25 * share, time)

    def test_writes_to_one_line_queue(self) -> None:
        costs = "--cost same_cache=1000 --cost other_cache=1000"
        time = self.time("barrier", f"--threads 16 --runtimes libgomp {costs}")
        self.assertTrue(15 * 1000 < time < 3 * 16 * 1000, time)

    def test_a_sleeper_runs_after_the_delay_of_a_wake(self) -> None:
        for runtime in "libgomp", "libomp":
            time = self.time("wake", f"--threads 2 --runtimes {runtime} --cost wake_delay=300000")
            self.assertTrue(300_000 < time < 330_000, time)

    def test_only_a_machine_with_two_nodes_pays_for_them(self) -> None:
        for threads, pays in (32, False), (64, True):
            words = f"--threads {threads} --runtimes libgomp"
            dearer = self.time("barrier", f"{words} --cost other_node=999")
            self.assertEqual(dearer > self.time("barrier", words), pays)

    def test_the_explanation_counts_transfers_and_system_calls(self) -> None:
        text = self.output("barrier --threads 4 --runtimes heddle-gcc --explain")
        self.assertRegex(text, r" 0 system calls; transfers: [1-9][\d.]* in a cache, 0 between")

    def test_bad_options_are_refused_by_name(self) -> None:
        for words, cause in (
            ("--threads 512", "not 512"),
            ("--threads 20", "not 20"),
            ("--runtimes mkl", "'mkl'"),
            ("--cost speed=1", "'speed'"),
            ("--cost pause=nan", "'nan'"),
            ("barier", "'barier'"),
            ("barrier --update-docs", "takes no rows"),
        ):
            done = attempt(words)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(cause, done.stderr)


unittest.main()
