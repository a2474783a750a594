#!/usr/bin/env python3
"""resources.py LIBRARY_FOLDER CUDA_FOLDER: prints what the kernels in resources/ use, by ptxas.

Fails if one of Heddle's exceeds its limit. LLVM 19's device runtime is measured beside it, from the
same source and by the same clang, where libomp-19-dev is installed.
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ptxas import Resources, assemble, images

SOURCES = Path(__file__).parent / "resources"
LLVM_RUNTIME = Path("/usr/lib/llvm-19/lib/libomptarget-nvptx-sm_90.bc")
NO_THREAD_STATE = "-fopenmp-assume-no-thread-state"


@dataclass
class Kernel:
    name: str
    registers: int
    shared_bytes: int
    options: tuple[str, ...] = ()


# The limits of the last three are LLVM's figures.
KERNELS = [
    Kernel("saxpy", 20, 0),
    Kernel("dot", 32, 136),
    Kernel("generic", 32, 272),
    Kernel("thread_state", 40, 1744),
    Kernel("thread_state", 40, 1744, (NO_THREAD_STATE,)),
]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def llvm_configuration(library: Path, folder: Path) -> Path:
    """Heddle's configuration file, but for LLVM's device runtime and its usual optimizations."""
    adapter = folder / "adapter.bc"
    target = ["--target=nvptx64-nvidia-cuda", "-march=sm_90", "-nogpulib", "-fvisibility=hidden"]
    run("clang-22", *target, "-O2", "-flto", "-c", SOURCES / "llvm_adapter.c", "-o", adapter)
    run("llvm-link-22", "--suppress-warnings", adapter, LLVM_RUNTIME, "-o", folder / "runtime.bc")
    run("llvm-ar-22", "rc", folder / "libompdevice.a", folder / "runtime.bc")
    text = (library / "gpu.cfg").read_text().replace("<CFGDIR>/nvptx64", str(folder))
    lines = text.replace("<CFGDIR>", str(library)).splitlines()
    configuration = folder / "llvm.cfg"
    own = ("disable-folding", "--lto-newpm-passes", "thinlto<", "function-attrs")
    configuration.write_text("\n".join(line for line in lines if not any(o in line for o in own)))
    return configuration


def build(configuration: Path, kernel: Kernel, folder: Path) -> str:
    program = folder / "kernel.so"
    options = [f"--config={configuration}", "-O3", "-fPIC", "-shared", "-fvisibility=hidden"]
    run("clang-22", *options, *kernel.options, SOURCES / f"{kernel.name}.c", "-o", program)
    return images(program)[0]


def cell(used: Resources | None) -> str:
    if used is None:
        return ""
    return f"{used.registers} / {used.shared_bytes} / {used.stack_bytes} / {used.statements}"


def main() -> None:
    library, cuda = (Path(argument).resolve() for argument in sys.argv[1:])
    ptxas = str(cuda / "bin/ptxas")
    print("| Kernel | Heddle | LLVM 19's runtime | CUDA C |\n|---|---|---|---|")
    over = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        llvm = llvm_configuration(library, folder) if LLVM_RUNTIME.exists() else None
        for kernel in KERNELS:
            own = assemble(ptxas, build(library / "gpu.cfg", kernel, folder))
            peer = assemble(ptxas, build(llvm, kernel, folder)) if llvm else None
            native = None
            if (source := SOURCES / f"{kernel.name}.cu").exists():
                ptx = run(cuda / "bin/nvcc", "-arch=sm_90", "-ptx", source, "-o", "-")
                native = assemble(ptxas, ptx)
            label = " ".join([kernel.name, *(f"`{option}`" for option in kernel.options)])
            print(f"| {label} | {cell(own)} | {cell(peer)} | {cell(native)} |")
            if own.registers > kernel.registers or own.shared_bytes > kernel.shared_bytes:
                over.append(f"{label} may use {kernel.registers} / {kernel.shared_bytes}")
    if over:
        sys.exit("\n".join(over))


if __name__ == "__main__":
    main()
