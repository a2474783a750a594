#!/usr/bin/env python3
"""ptxas.py PTXAS PROGRAM: assembles PROGRAM's GPU images."""

import re
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SKIPPED = 77
OFFLOAD_MAGIC = b"\x10\xff\x10\xad"


@dataclass
class Resources:
    """What the last kernel of an image uses."""

    registers: int
    shared_bytes: int
    stack_bytes: int
    statements: int
    spills: bool


def images(program: Path) -> list[str]:
    """The PTX in each of the containers that clang embedded in a program."""
    contents = program.read_bytes()
    found = []
    for container in re.finditer(re.escape(OFFLOAD_MAGIC), contents):
        start = container.start()
        (entry,) = struct.unpack_from("<Q", contents, start + 16)
        offset, size = struct.unpack_from("<QQ", contents, start + entry + 24)
        found.append(contents[start + offset : start + offset + size].decode())
    return found


def run_ptxas(ptxas: str, ptx: str, *options: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "image.ptx")
        source.write_text(ptx)
        command = [ptxas, "-arch=sm_90", "-v", *options, str(source), "-o", f"{folder}/image.cubin"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(result.stderr)
    return result.stderr


def assemble(ptxas: str, ptx: str) -> Resources:
    report = run_ptxas(ptxas, ptx)
    usage = re.findall(r"Used .*", report)[-1]

    def amount(unit: str) -> int:
        match = re.search(rf"(\d+) {unit}", usage)
        return int(match[1]) if match else 0

    statements = len(re.findall(r"^\t[^.\n/].*;$", ptx, re.MULTILINE))
    spills = re.search(r"[1-9]\d* bytes spill", report) is not None
    stack = amount("bytes cumulative stack")
    return Resources(amount("registers"), amount("bytes smem"), stack, statements, spills)


def main() -> None:
    ptxas, program = sys.argv[1:]
    if not Path(ptxas).is_file():
        print("skipped: ptxas is part of the CUDA toolkit")
        sys.exit(SKIPPED)
    found = images(Path(program))
    if not found:
        sys.exit(f"{program} holds no GPU image")
    for ptx in found:
        # This checks each function once. The driver optimizes, and does so for each kernel.
        run_ptxas(ptxas, ptx, "--opt-level=0", "--compile-only")


if __name__ == "__main__":
    main()
