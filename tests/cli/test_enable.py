"""`heddle enable` switches an environment, and `heddle disable` leaves it as it was."""

import shutil
import sys
from pathlib import Path

from support import BUILD_TREE, HEDDLE, ON_HEDDLE, CommandTest

IN_PYTHON = "import ctypes; ctypes.CDLL('./plugin.so').report()"


def contents(folder: Path) -> dict[Path, tuple[int, bytes]]:
    return {
        path: (path.lstat().st_mode, path.read_bytes() if path.is_file() else b"")
        for path in folder.rglob("*")
    }


class Enabling(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.build_report()
        self.build("plugin.so", "report.c", "-fopenmp")
        self.prefix = self.folder / "my env"
        self.output(sys.executable, "-m", "venv", "--without-pip", self.prefix)
        self.python = self.prefix / "bin/python"

    def shell(self, script: str) -> str:
        return self.output("bash", "-ec", script, self.prefix)

    def test_virtualenv(self) -> None:
        before = contents(self.prefix)
        for _ in range(2):
            self.output(HEDDLE, "enable", VIRTUAL_ENV=self.prefix)
        self.assertEqual(self.output(self.python, "-B", "-c", IN_PYTHON), ON_HEDDLE)
        script = 'export LD_LIBRARY_PATH=/mine; . "$0/bin/activate"; . "$0/bin/activate"; ./report;'
        script += 'deactivate; echo "${LD_PRELOAD-none} $LD_LIBRARY_PATH"'
        self.assertEqual(self.shell(script), ON_HEDDLE + "none /mine\n")
        self.output(HEDDLE, "disable", VIRTUAL_ENV=self.prefix)
        self.assertEqual(contents(self.prefix), before)

    def test_conda_environment(self) -> None:
        (self.prefix / "conda-meta").mkdir()
        before = contents(self.prefix)
        self.output(HEDDLE, "enable", CONDA_PREFIX=self.prefix)
        self.assertEqual(self.output(self.python, "-B", "-c", IN_PYTHON), ON_HEDDLE)
        script = '. "$0"/etc/conda/activate.d/*.sh; ./report; . "$0"/etc/conda/deactivate.d/*.sh;'
        script += 'echo "${LD_PRELOAD-none} ${LD_LIBRARY_PATH-none}"'
        self.assertEqual(self.shell(script), ON_HEDDLE + "none none\n")
        self.output(HEDDLE, "disable", CONDA_PREFIX=self.prefix)
        self.assertEqual(contents(self.prefix), before)

    def test_heddle_under_an_odd_path_that_is_later_removed(self) -> None:
        tree = self.folder / 'it\'s "$HOME" é'
        self.output("cmake", "--install", BUILD_TREE, "--prefix", tree)
        self.output(tree / "bin/heddle", "enable", VIRTUAL_ENV=self.prefix)
        script = f'"$0/bin/python" -c "{IN_PYTHON}"; . "$0/bin/activate"; ./report'
        self.assertEqual(self.shell(script), ON_HEDDLE * 2)
        shutil.rmtree(tree)
        self.assertNotIn("heddle", self.shell(script))

    def test_no_environment(self) -> None:
        self.assert_refused(self.attempt(HEDDLE, "enable"), 1, "no environment is active")
        result = self.attempt(HEDDLE, "disable", VIRTUAL_ENV=self.folder)
        self.assert_refused(result, 1, "is not an environment")
