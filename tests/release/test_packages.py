"""The wheel, the sources and the conda package, installed and used outside the checkout."""

import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from releases import CACHE, NATIVE, released
from support import ENVIRONMENT, ON_HEDDLE, PROJECT, CommandTest, Word

LIBRARIES = ("auditwheel", "ipykernel", "nbclient", "scikit-learn", "torch", "xgboost-cpu")
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")
CONDA = ("micromamba", "create", "--quiet", "--yes", "--override-channels", "-c", "conda-forge")


@functools.cache
def libraries() -> Path:
    """A folder of packages, which is kept between runs: PyTorch takes gigabytes."""
    folder = CACHE / "libraries"
    if not folder.exists():
        subprocess.run(
            [sys.executable, *PIP, "install", "--target", folder, *LIBRARIES], check=True
        )
    return folder


class Virtualenv(CommandTest):
    def install(self, package: Word) -> None:
        self.prefix = self.folder / "env"
        self.python = self.prefix / "bin/python"
        self.output(sys.executable, "-m", "venv", self.prefix)
        subprocess.run([self.python, *PIP, "install", package], check=True)
        [site] = self.prefix.glob("lib/python*/site-packages")
        (site / "libraries.pth").write_text(f"{libraries()}\n")

    def check_workload(self) -> None:
        script = shutil.copy(Path(__file__).with_name("workload.py"), self.folder)
        own, swapped = (
            json.loads(self.output(self.python, script, *words, OMP_NUM_THREADS="2"))
            for words in ([], ["heddle"])
        )
        self.assertEqual(swapped["results"], own["results"])
        self.assertNotIn("libomp-heddle.so", own["runtimes"])
        self.assertEqual([swapped["runtimes"], *swapped["children"]], [["libomp-heddle.so"]] * 3)
        [core] = self.prefix.glob("lib/*/site-packages/heddle/tree/lib/heddle/libomp-heddle.so")
        self.assertEqual(swapped["served"], [str(core)])
        self.assertEqual(swapped["limits"], [1, 2])

    def test_wheel_is_manylinux(self) -> None:
        for processor in (NATIVE, "aarch64"):
            wheel = released("wheel", processor)
            command: list[Word] = [sys.executable, "-m", "auditwheel", "show", wheel]
            verdict = " ".join(self.attempt(*command, PYTHONPATH=libraries()).stdout.split())
            self.assertIn(f'following platform tag: "manylinux_2_17_{processor}"', verdict)

    def test_wheel_serves_real_libraries_and_uninstalls_cleanly(self) -> None:
        self.install(released("wheel"))
        self.check_workload()
        self.output(self.python, *PIP, "uninstall", "--yes", "heddle")
        self.assertEqual([path for path in self.prefix.rglob("*heddle*") if path.is_file()], [])

    def test_last_commit_installs_from_git(self) -> None:
        self.install(f"git+{PROJECT.as_uri()}")
        self.check_workload()

    def run_notebook(self, *cells: str) -> dict[str, str]:
        """What a real kernel shows for the last cell, by MIME type."""
        script = """if True:
            import json, sys, nbclient, nbformat.v4 as v4
            notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in sys.argv[1:]])
            nbclient.NotebookClient(notebook, kernel_name="python3", startup_timeout=240).execute()
            print(json.dumps(notebook.cells[-1].outputs[-1].data))
        """
        result = self.attempt(self.python, "-c", script, *cells)
        self.assertEqual(result.returncode, 0, result.stderr)
        shown: dict[str, str] = json.loads(result.stdout)
        return shown

    def test_notebook(self) -> None:
        self.install(released("wheel"))
        prepare = "import numpy; from sklearn.cluster import KMeans"
        fit = "with heddle.profile() as p: KMeans(8).fit(numpy.random.rand(50000, 8))"
        shown = self.run_notebook("import heddle", prepare, fit, "p")
        self.assertIn("_k_means", shown["text/plain"])
        self.assertRegex(shown["text/html"], r"(?s)^<iframe srcdoc=.*_k_means")

        self.output(self.prefix / "bin/heddle", "enable", VIRTUAL_ENV=self.prefix)
        maps = "[name in open('/proc/self/maps').read() for name in ('libomp-heddle', '/libgomp')]"
        self.assertEqual(self.run_notebook(prepare, maps)["text/plain"], "[True, False]")


class Conda(CommandTest):
    def test_recipe_builds_installs_and_is_enabled(self) -> None:
        released("wheel")
        builder, prefix = CACHE / "rattler-build", self.folder / "env"
        if not builder.exists():
            subprocess.run([*CONDA, "--prefix", builder, "rattler-build"], check=True)
        recipe = PROJECT / "packaging/conda"
        command: list[Word] = [builder / "bin/rattler-build", "build", "--recipe", recipe]
        command += ["--channel", "conda-forge", "--output-dir", self.folder / "channel"]
        path = f"{builder}/bin:{os.environ['PATH']}"
        subprocess.run(command, env=ENVIRONMENT | {"PATH": path}, check=True)
        channel = (self.folder / "channel").as_uri()
        subprocess.run([*CONDA[:-2], "-c", channel, *CONDA[-2:], "--prefix", prefix, "heddle",
                        "python=3.11", "libgomp"], check=True)  # fmt: skip

        # Like all of conda's programs, it finds its runtime through RPATH.
        program = self.build_report(f"-Wl,--disable-new-dtags,-rpath,{prefix}/lib")
        inside: list[Word] = ["micromamba", "run", "--prefix", prefix]
        self.output(*inside, "python", "-W", "error", "-c", "import heddle")
        self.output(*inside, "heddle", "enable")
        self.assertEqual(self.output(*inside, program), ON_HEDDLE)
        self.output(*inside, "heddle", "disable")
        self.assertIn("libgomp", self.output(*inside, program))
