"""Heddle under wheels that were built for Microsoft's runtime, in Windows' Python."""

import json
import os
import sys
import unittest
from pathlib import Path
from typing import Any

from wine_support import (
    HEDDLE,
    HERE,
    PEERS,
    PROGRAMS,
    InFolder,
    gcc_runtime,
    output_of,
    windows_path,
    wine,
)

PYTHON = PEERS / "python.exe"


@unittest.skipUnless(PYTHON.exists(), "it needs Windows' Python, which `make test-windows` fetches")
class Wheels(InFolder):
    def install(self) -> Path:
        site = self.folder_with()
        wheel = max((HERE.parents[1] / "dist").glob("*-win_amd64.whl"), key=os.path.getmtime)
        options = ["--platform", "win_amd64", "--no-deps", "--target", str(site)]
        output_of(sys.executable, "-m", "pip", "install", *options, wheel)
        return site

    def test_the_wheel_has_the_command_and_serves_child_processes(self) -> None:
        site = self.install()
        folder = self.folder_with(PROGRAMS / "which.exe", *gcc_runtime())
        for command in (
            (site / "bin/heddle.exe", "run", "which"),
            (PYTHON, "-m", "heddle", "run", "which"),
            (PYTHON, "-c", "import heddle, subprocess; subprocess.run('which')"),
        ):
            result = wine(*command, cwd=folder, PYTHONPATH=windows_path(site))
            self.assert_output(result, "worker 'heddle")

    def test_a_runtime_that_was_loaded_earlier_is_named(self) -> None:
        path = windows_path(self.install())
        result = wine(PYTHON, "-c", "import sklearn, heddle", PYTHONPATH=path)
        self.assertRegex(result.stderr, r"(?i)loaded vcomp140\.dll.* before Heddle was imported")

    def train(self, *command: str | Path, **variables: str) -> Any:
        script = windows_path(Path(__file__).with_name("train.py"))
        words = [script if word == "SCRIPT" else word for word in command]
        # A passive worker takes CPU time only for work.
        settings = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
        result = wine(*words, cwd=PEERS, **settings, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn("heddle:", result.stderr)
        return json.loads(result.stdout)

    def test_models_are_the_same_and_heddles_workers_train_them(self) -> None:
        site = self.install()
        reference = self.train(PYTHON, "SCRIPT")
        self.assertEqual(set(reference["worker_time"].values()), {0})
        self.assertRegex(str(reference["runtimes"]), r"sklearn.*vcomp140\.dll")
        for trained in (
            self.train(HEDDLE, "run", "python", "SCRIPT"),
            self.train(PYTHON, "SCRIPT", "import", PYTHONPATH=windows_path(site)),
        ):
            print(trained["worker_time"])
            self.assertEqual(trained["results"], reference["results"])
            self.assertGreater(min(trained["worker_time"].values()), 0)
        self.assertEqual(trained["limited_worker_time"], 0)
        self.assertRegex(str(trained["libraries"]), "lib_lightgbm.dll")
        for runtime in trained["libraries"].values():
            self.assertRegex(runtime, r"libomp-heddle\.dll$")
