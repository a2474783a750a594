"""The programs: where each comes from, how it is installed and started, and what it must print."""

import itertools
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent

# A folder of packages. `wheels` comes from PyPI, and the others from conda-forge.
PACKAGES = {
    "wheels": ["numpy", "scipy", "scikit-learn", "lightgbm"],
    "mkl": ["python=3.12", "pytorch-cpu", "llama.cpp", "gguf", "huggingface_hub", "safetensors"],
    "xtb": ["xtb", "libopenblas=*=*openmp*"],
}


def install_packages(folder: Path) -> None:
    done = folder / "installed"
    packages = PACKAGES[folder.name]
    if done.exists() and done.read_text().split() == packages:
        return
    print(f"Installing into {folder}: {' '.join(packages)}", file=sys.stderr)
    if folder.name == "wheels":
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
    else:
        installer = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
        if not installer:
            sys.exit("xtb, PyTorch and llama.cpp come from conda-forge: install micromamba first")
        shutil.rmtree(folder, ignore_errors=True)
        options = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge"]
        subprocess.run([installer, "create", *options, "--prefix", folder, *packages], check=True)
    done.write_text("\n".join(packages))


def version(folder: Path, package: str) -> str:
    """Both installers keep a record named PACKAGE-VERSION..."""
    records = [*folder.glob("conda-meta/*.json"), *folder.glob("lib/*/site-packages/*.dist-info")]
    pattern = re.escape(package) + r"-(\d[^-]*?)(-|\.dist-info)"
    return next((match[1] for path in records if (match := re.match(pattern, path.name))), "")


def water_cluster(folder: Path) -> Path:
    path = folder / "water.xyz"
    atoms = [("O", 0.0, 0.0, 0.0), ("H", 0.96, 0.0, 0.0), ("H", -0.24, 0.93, 0.0)]
    lines = [
        f"{element} {3.1 * i + x} {3.1 * j + y} {3.1 * k + z}"
        for i, j, k in itertools.product(range(4), range(4), range(3))
        for element, x, y, z in atoms
    ]
    path.write_text("\n".join([str(len(lines)), "", *lines, ""]))
    return path


def language_model(folder: Path) -> Path:
    path = folder / "model.gguf"
    if not path.exists():
        partial = path.with_suffix(".partial")
        subprocess.run([folder / "bin/python", HERE / "make_model.py", partial], check=True)
        partial.rename(path)
    return path


def xtb(folder: Path, _threads: str | None) -> list[str]:
    return [str(folder / "bin/xtb"), str(folder / "water.xyz"), "--grad", "--norestart"]


def llama(folder: Path, threads: str | None) -> list[str]:
    program, model = str(folder / "bin/llama-completion"), str(folder / "model.gguf")
    words = [program, "--model", model, "--prompt", "The history of weaving began"]
    words += ["--n-predict", "32", "--ctx-size", "256", "--temp", "0", "--ignore-eos"]
    words += ["--no-conversation", "--fit", "off"]
    return words + (["--threads", threads] if threads else [])


def python_job(name: str) -> Callable[[Path, str | None], list[str]]:
    return lambda folder, _: [str(folder / "bin/python"), "-I", str(HERE / "jobs.py"), name]


@dataclass(frozen=True)
class Program:
    name: str
    folder: str
    package: str
    # It takes the folder of packages, and the number of threads if one is asked for.
    command: Callable[[Path, str | None], list[str]]
    # A whole program's result is the group of this pattern in its output. A Python job has none.
    result: str | None = None
    # Results that are numbers may differ by this share, since threads add in different orders.
    tolerance: float = 1e-9
    make_input: Callable[[Path], Path] | None = None

    def install(self, cache: Path) -> None:
        install_packages(cache / self.folder)
        if self.make_input:
            self.make_input(cache / self.folder)


PROGRAMS = [
    Program("sklearn-small", "wheels", "scikit_learn", python_job("sklearn-small")),
    Program("sklearn-large", "wheels", "scikit_learn", python_job("sklearn-large")),
    Program("lightgbm", "wheels", "lightgbm", python_job("lightgbm")),
    Program("numpy", "wheels", "numpy", python_job("numpy")),
    Program("pytorch", "mkl", "pytorch", python_job("pytorch"), tolerance=1e-4),
    Program("xtb", "xtb", "xtb", xtb, r"TOTAL ENERGY +(\S+)", make_input=water_cluster),
    Program("llama.cpp", "mkl", "llama.cpp", llama, r"(?s)(.+)", make_input=language_model),
]
