"""The released files work with old C libraries, with musl and on AArch64."""

import sys
import zipfile
from pathlib import Path

from releases import NATIVE, made_by, released
from support import ON_HEDDLE, PROJECT, CommandTest, Word

HOST = PROJECT / "tests/host"
HOST_TESTS = [HOST / "check.c", *HOST.glob("constructs/*.c"), *HOST.glob("cases/*.c")]
# Programs are linked to this system's libgomp, which could not run on any of these.
OPENMP = ["-fopenmp", "-Wl,--allow-shlib-undefined"]


class SystemTest(CommandTest):
    def unpack(self, target: str) -> Path:
        self.output("tar", "--extract", "--file", released("dist", target))
        [tree] = self.folder.glob("heddle-*")
        return tree.rename(self.folder / "moved")

    def check_host_tests(self, compiler: list[Word], *launcher: Word) -> None:
        self.output(
            *compiler, "-O1", "-w", "-D_GNU_SOURCE", f"-I{HOST}", *HOST_TESTS, "-lm", "-ldl"
        )
        result = self.attempt(*launcher, "./a.out", OMP_CANCELLATION="true")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def check_commands(self, heddle: list[Word], *flags: Word, compiler: str = "gcc") -> None:
        program = self.build("report", "report.c", "-g", *flags, compiler=compiler)
        self.assertEqual(self.output(*heddle, "run", program, OMP_PLACES="cores"), ON_HEDDLE)
        self.assertRegex(self.attempt(*heddle, "profile", program).stderr, r"report\.c:\d+")


class OldGlibc(SystemTest):
    def test_tarball_on_each_loader(self) -> None:
        tree = self.unpack(NATIVE)
        for version in ("2.17", "2.28"):
            with self.subTest(version):
                root = made_by("sysroot", NATIVE, version)
                loader, folder = root / f"lib64/ld-{version}.so", root / "lib64"
                flags = [f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/usr/lib64"]
                flags += [f"-L{folder}", f"-Wl,--dynamic-linker={loader}"]
                flags += [f"-Wl,--disable-new-dtags,-rpath,{folder}"]
                flags += OPENMP
                heddle = self.folder / f"moved/bin/heddle-{version}"
                self.output("patchelf", "--set-interpreter", loader, "--force-rpath", "--set-rpath",
                            folder, "--output", heddle, tree / "bin/heddle")  # fmt: skip
                heddle.chmod(0o755)
                self.check_commands([heddle], *flags)
                self.check_host_tests(["gcc", *flags], heddle, "run")


class Musl(SystemTest):
    def test_wheel_swaps_the_runtime_of_a_musl_program(self) -> None:
        self.output(sys.executable, "-m", "pip", "install", "--quiet", "--target", "tree",
                    "--disable-pip-version-check", "--root-user-action=ignore", "--no-deps",
                    f"--platform=musllinux_1_2_{NATIVE}", released("wheel", "musl"))  # fmt: skip
        heddle = self.folder / "tree/bin/heddle"
        for name in ("libgomp.so.1", "libgomp-a34b3233.so.1"):
            own = self.build(f"own/{name}", "decoy.c", f"-Wl,-soname,{name}", compiler="musl-gcc")
            report = self.build("report.o", "report.c", "-fopenmp", "-c", compiler="musl-gcc")
            self.output("musl-gcc", report, own, f"-Wl,-rpath,{own.parent}")
            self.assertRegex(self.output("./a.out"), "^1 threads")
            self.assertRegex(self.output(heddle, "run", "./a.out"), "^2 threads.* libomp-heddle.so")
        # A child that runs on glibc starts too.
        self.assertRegex(self.output(heddle, "run", "env", self.build_report()), "^2 threads")

    def test_host_tests_and_commands(self) -> None:
        tree = self.unpack("musl")
        self.check_commands([tree / "bin/heddle"], *OPENMP, compiler="musl-gcc")
        self.check_host_tests(["musl-gcc", *OPENMP], tree / "bin/heddle", "run")


class AArch64(SystemTest):
    def test_tarball_under_emulation_on_the_oldest_loader(self) -> None:
        tree, root = self.unpack("aarch64"), made_by("sysroot", "aarch64", "2.17")
        # QEMU 7.2 orders memory less strictly than AArch64 does, except on one CPU.
        qemu: list[Word] = ["taskset", "--cpu-list", "0", "qemu-aarch64", "-L", root]
        self.assertIn("CPU", self.output(*qemu, tree / "bin/heddle", "topo"))
        variables = self.output(*qemu, tree / "bin/heddle", "variables", "raw").split("\0")[:-1]
        for variable in (*variables, "CHECK_EMULATED=1"):
            qemu += ["-E", variable]
        flags = [f"--sysroot={root}", "-isystem", f"{root}/usr/include", f"-B{root}/usr/lib64"]
        flags += [f"-L{root}/usr/lib64", f"-L{root}/lib64"]
        self.check_host_tests(["aarch64-linux-gnu-gcc", *flags, *OPENMP], *qemu)

    def test_wheel_is_for_that_processor(self) -> None:
        with zipfile.ZipFile(released("wheel", "aarch64")) as wheel:
            headers = [wheel.read(name)[:20] for name in wheel.namelist()]
        machines = {header[18] for header in headers if header.startswith(b"\x7fELF")}
        self.assertEqual(machines, {183})  # EM_AARCH64
