#!/usr/bin/env python3
"""usage: driver_test.py BUILD_TREE

Runs every benchmark once at a tiny size. No test here depends on how long anything takes.
"""

import json
import math
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

DRIVER = Path(__file__).resolve().parents[2] / "bench/run.py"
BUILD = Path(sys.argv.pop(1)).resolve()


class DriverTest(unittest.TestCase):
    def setUp(self) -> None:
        self.output = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def drive(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        options = ["--build", str(BUILD), "--output", str(self.output), "--quick", "--threads", "2"]
        command = [sys.executable, "-B", str(DRIVER), *options, *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def measure(self, *words: str | Path) -> Any:
        run = self.drive(*words)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return json.loads((self.output / "results.json").read_text())

    def test_every_row_checks_out_on_heddle(self) -> None:
        names = {line["name"] for line in self.measure("--peers", "none")["lines"]}
        listed = {line.split()[1] for line in self.drive("--list").stdout.splitlines()}
        self.assertEqual(names | {"startup"}, listed)

    def test_ratios_set_the_slower_front_end_against_the_better_peer(self) -> None:
        results = self.measure("--peers", "system", "lock", "critical")
        for line in results["lines"]:
            figures = [cell["median"] for cell in line["cells"].values()]
            self.assertAlmostEqual(line["ratio"], max(figures[:2]) / min(figures[2:]))
        product = math.prod(line["ratio"] for line in results["lines"])
        self.assertAlmostEqual(results["means"]["2"]["all_rows"], math.sqrt(product))

    def test_saved_results_give_the_same_reports_and_text_stays_text(self) -> None:
        results = self.measure("--peers", "system", "--threads", "2,3", "lock", "queens*")
        results["machine"] = "<b>A|B</b> & C"
        lines = [
            line | {"target": 0.5, "target_text": "", "met": True} for line in results["lines"]
        ]
        (self.output / "carried.json").write_text(json.dumps(results | {"lines": lines}))
        self.assertEqual(self.measure("--load", self.output / "carried.json"), results)
        self.assertIn("&lt;b&gt;A\\|B", (self.output / "results.md").read_text())
        chart = "".join(ElementTree.parse(self.output / "results.svg").getroot().itertext())
        for text in (results["machine"], "3 threads", "10 queens"):
            self.assertIn(text, chart)

    def test_a_silent_fall_back_to_another_library_is_refused(self) -> None:
        (self.output / "libomp-heddle.so").touch()
        run = self.drive("--peers", "none", "--against", self.output, "lock")
        self.assertEqual(run.returncode, 1)
        self.assertIn("was loaded in place of Other", run.stderr)

    def test_a_wrong_result_fails_the_run(self) -> None:
        run = self.drive("--peers", "none", "--set", "OMP_THREAD_LIMIT=1", "nested")
        self.assertEqual(run.returncode, 1)
        self.assertIn("wrong result", run.stdout)

    def test_an_unknown_row_is_named(self) -> None:
        self.assertIn("no row or group matches 'barier'", self.drive("barier").stderr)


unittest.main()
