#!/usr/bin/env python3
"""resources.py LIBRARY_FOLDER CUDA_FOLDER [--without-llvm]

Prints what the kernels in resources/ use, by ptxas.
Fails if one of Heddle's exceeds its limit. LLVM 19's device runtime is measured beside it, from the
same source and by the same clang, where libomp-19-dev is installed.
"""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ptxas import Resources, assemble, images

SOURCES = Path(__file__).parent / "resources"
LLVM_RUNTIME = Path("/usr/lib/llvm-19/lib/libomptarget-nvptx-sm_90.bc")
NO_THREAD_STATE = "-fopenmp-assume-no-thread-state"


# A kernel that is also written in CUDA C may use this much of its registers, and may not spill.
# The same goes for a kernel in Fortran, against C.
ALLOWANCE = 1.15


@dataclass
class Kernel:
    name: str
    shared_bytes: int
    registers: int = 0  # The limit of a kernel that has no CUDA version.
    options: tuple[str, ...] = ()


# The limits of the last three are LLVM's figures.
KERNELS = [
    Kernel("saxpy", 0),
    Kernel("dot", 136),
    Kernel("lookup", 0),
    Kernel("hourglass", 0),
    Kernel("generic", 272, 32),
    Kernel("thread_state", 1744, 40),
    Kernel("thread_state", 1744, 40, (NO_THREAD_STATE,)),
]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def llvm_options(library: Path, cuda: Path, folder: Path) -> list[str]:
    """How clang builds a PTX image with LLVM's device runtime, and with its own linker."""
    adapter = folder / "adapter.bc"
    target = ["--target=nvptx64-nvidia-cuda", "-march=sm_90", "-nogpulib", "-fvisibility=hidden"]
    run("clang-22", *target, "-O2", "-flto", "-c", SOURCES / "llvm_adapter.c", "-o", adapter)
    run("llvm-link-22", "--suppress-warnings", adapter, LLVM_RUNTIME, "-o", folder / "runtime.bc")
    run("llvm-ar-22", "rc", folder / "libompdevice.a", folder / "runtime.bc")
    device = ["-Xoffload-linker", f"-L{folder}", "-Xoffload-linker", "--lto-emit-asm"]
    paths = [f"-L{library}", f"-I{library}/../../include/heddle", f"--cuda-path={cuda}"]
    return ["-fopenmp", "--offload-arch=sm_90", "-foffload-lto", *device, *paths]


def build(toolchain: list[str], kernel: Kernel, folder: Path) -> str:
    program = folder / "kernel.so"
    options = [*toolchain, "-O3", "-fPIC", "-shared", "-fvisibility=hidden", *kernel.options]
    run("clang-22", *options, SOURCES / f"{kernel.name}.c", "-o", program)
    return images(program)[0]


def build_fortran(library: Path, source: Path, folder: Path) -> str:
    program = folder / "kernel.so"
    heddle = library.parents[1] / "bin/heddle"
    run(heddle, "fc", "--gpu", "-O3", "-fPIC", "-shared", source, "-o", program)
    return images(program)[0]


def cell(used: Resources | None) -> str:
    if used is None:
        return ""
    return f"{used.registers} / {used.shared_bytes} / {used.stack_bytes} / {used.statements}"


def main() -> None:
    library, cuda = (Path(argument).resolve() for argument in sys.argv[1:3])
    has_peer = LLVM_RUNTIME.exists() and "--without-llvm" not in sys.argv
    ptxas = str(cuda / "bin/ptxas")
    print("| Kernel | Heddle | LLVM 19's runtime | CUDA C |\n|---|---|---|---|")
    over = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        llvm = llvm_options(library, cuda, folder) if has_peer else None
        for kernel in KERNELS:
            own = assemble(ptxas, build([f"--config={library}/gpu.cfg"], kernel, folder))
            peer = assemble(ptxas, build(llvm, kernel, folder)) if llvm else None
            native = None
            if (source := SOURCES / f"{kernel.name}.cu").exists():
                ptx = run(cuda / "bin/nvcc", "-arch=sm_90", "-ptx", source, "-o", "-")
                native = assemble(ptxas, ptx)
            label = " ".join([kernel.name, *(f"`{option}`" for option in kernel.options)])
            print(f"| {label} | {cell(own)} | {cell(peer)} | {cell(native)} |")
            registers = int(native.registers * ALLOWANCE) if native else kernel.registers
            if own.registers > registers or own.shared_bytes > kernel.shared_bytes:
                over.append(f"{label} may use {registers} / {kernel.shared_bytes}")
            if (source := SOURCES / f"{kernel.name}.f90").exists() and shutil.which("flang-22"):
                fortran = assemble(ptxas, build_fortran(library, source, folder))
                print(f"| {label} in Fortran | {cell(fortran)} | | |")
                if fortran.registers > own.registers * ALLOWANCE or fortran.spills:
                    over.append(f"{label} in Fortran may use {ALLOWANCE} of C's registers")
            if native and own.spills:
                over.append(f"{label} may not spill")
    if over:
        sys.exit("\n".join(over))


if __name__ == "__main__":
    main()
