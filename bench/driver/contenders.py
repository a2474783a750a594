"""The runtimes to measure, and where their libraries come from."""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

CORE = "libomp-heddle.so"


@dataclass(frozen=True)
class Contender:
    name: str
    role: str  # "heddle", "peer", or "other" for a second build of Heddle.
    compiler: str  # Which build of the benchmarks it runs.
    library: Path | None  # The file that must be loaded; None for the system's.
    origin: str

    def accepts(self, loaded: Path) -> bool:
        if self.library:
            return loaded.exists() and loaded.samefile(self.library)
        return not loaded.name.startswith(CORE)


@dataclass(frozen=True)
class Peer:
    name: str
    compiler: str
    package: str
    major: int
    file: str  # In the package.
    loaded_as: str

    def folder(self, cache: Path) -> Path:
        return cache / self.name


PEERS = (
    Peer("libgomp", "gcc", "libgomp", 16, "lib/libgomp.so", "libgomp.so.1"),
    Peer("libomp", "clang", "llvm-openmp", 23, "lib/libomp.so", "libomp.so.5"),
)


def heddle_builds(folder: Path, role: str) -> list[Contender]:
    library = folder.resolve() / CORE
    if not library.exists():
        raise SystemExit(f"bench: there is no {library}; build Heddle first")
    return [
        Contender(f"{role.capitalize()} ({label})", role, compiler, library, "this build")
        for compiler, label in (("gcc", "GCC"), ("clang", "clang"))
    ]


def copy_peers(prefix: Path, cache: Path) -> None:
    """Copies each peer out of a conda environment, into a folder that can be carried elsewhere."""
    for peer in PEERS:
        records = sorted(prefix.glob(f"conda-meta/{peer.package}-[0-9]*.json"))
        if not records:
            raise SystemExit(f"bench: {prefix} is not a conda environment with {peer.package}")
        folder = peer.folder(cache)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(prefix / peer.file, folder / peer.loaded_as)
        (folder / "version").write_text(json.loads(records[-1].read_text())["version"])


def fetch_peers(cache: Path) -> None:
    """Leaves the cache as it is when it is filled, or when nothing can fill it."""
    if all((peer.folder(cache) / "version").exists() for peer in PEERS):
        return
    if not shutil.which("micromamba"):
        print("bench: micromamba is not installed, so the system's peers are used", file=sys.stderr)
        return
    packages = [f"{peer.package}={peer.major}" for peer in PEERS]
    print(f"bench: fetching {' and '.join(packages)} from conda-forge", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch) / "peers"
        command = ["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge"]
        if subprocess.run(command + packages, stdout=sys.stderr, check=False).returncode == 0:
            copy_peers(prefix, cache)
        else:
            print("bench: that failed, so the system's peers are used", file=sys.stderr)


def peer_contender(peer: Peer, cache: Path | None) -> Contender:
    if cache is None or not (peer.folder(cache) / "version").exists():
        return Contender(f"{peer.name} (system)", "peer", peer.compiler, None, "the system's")
    version = (peer.folder(cache) / "version").read_text()
    library = peer.folder(cache) / peer.loaded_as
    name = f"{peer.name} {version.split('.')[0]}"
    return Contender(name, "peer", peer.compiler, library, f"{version} from conda-forge")


def find_peers(source: str, cache: Path) -> list[Contender]:
    """`source` is "fetch", "system", "none", or the path of a conda environment."""
    if source == "none":
        return []
    if source == "fetch":
        fetch_peers(cache)
    elif source != "system":
        copy_peers(Path(source), cache)
    return [peer_contender(peer, None if source == "system" else cache) for peer in PEERS]
