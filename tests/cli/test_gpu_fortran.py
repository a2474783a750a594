"""`heddle fc --gpu`, on the virtual GPU."""

import shutil
import unittest

from support import HEDDLE, LIBRARIES, PROGRAMS, PROJECT, CommandTest, Result

SOLVER = PROGRAMS / "solver"
PRINTED = " F ab -7 51. 51. 101. 1.5E-20 (1.,.25) 7.\n"
FC = (HEDDLE, "fc", "--gpu")


@unittest.skipUnless(
    (LIBRARIES / "gpu.cfg").exists() and shutil.which("flang-22"), "it needs clang-22 and flang-22"
)
class GpuFortran(CommandTest):
    def on_gpu(self, *command: str) -> Result:
        run = (HEDDLE, "run", "--virtual-gpu", "--seed", "1", "--")
        return self.attempt(*run, *command, OMP_TARGET_OFFLOAD="mandatory")

    def test_solver_of_several_files_and_a_static_library_with_c(self) -> None:
        self.output(HEDDLE, "cc", "--gpu", "-O0", "-c", SOLVER / "halved.c")
        self.output(*FC, "-O0", "-g", "-c", SOLVER / "fields.f90", SOLVER / "sweeps.f90")
        self.output("ar", "rc", "libsolver.a", "halved.o", "fields.o", "sweeps.o")
        self.output(*FC, "-O0", SOLVER / "main.f90", "-L.", "-lsolver")
        self.assertEqual(self.on_gpu("./a.out").stdout, PRINTED)
        stopped = self.on_gpu("./a.out", "stop")
        self.assertIn("a target region ran stop 3", stopped.stdout)
        self.assertNotEqual(stopped.returncode, 0)
        self.assertEqual(self.output("cat", "log.txt"), "before the stop\n")

    def test_optimized_solver_with_a_shared_library(self) -> None:
        self.output(HEDDLE, "cc", "--gpu", "-O2", "-fPIC", "-c", SOLVER / "halved.c")
        sources = (SOLVER / "fields.f90", SOLVER / "sweeps.f90", "halved.o")
        self.output(*FC, "-O2", "-fPIC", "-shared", *sources, "-o", "libsolver.so")
        self.output(*FC, "-O2", SOLVER / "main.f90", "-L.", "-lsolver", "-Wl,-rpath,$ORIGIN")
        self.assertEqual(self.on_gpu("./a.out").stdout, PRINTED)

    def test_example_through_cmake(self) -> None:
        (self.folder / "CMakeLists.txt").write_text(f"""\
cmake_minimum_required(VERSION 3.25)
project(example Fortran)
find_package(OpenMP REQUIRED)
add_executable(jacobi "{PROJECT}/examples/jacobi.f90")
target_link_libraries(jacobi OpenMP::OpenMP_Fortran)
""")
        self.output("cmake", ".", FC=f"{HEDDLE} fc --gpu")
        self.output("cmake", "--build", ".")
        self.assertIn("25 degrees, computed on the device", self.on_gpu("./jacobi").stdout)

    def test_statement_that_the_device_lacks_is_refused_at_its_line(self) -> None:
        (self.folder / "a.f90").write_text("!$omp target\nread *, i\n!$omp end target\nend\n")
        result = self.attempt(*FC, "a.f90")
        self.assertRegex(result.stderr, r"a.f90:2:\d+: error: .*move this statement out")
        self.assertNotEqual(result.returncode, 0)

    def test_releasing_update_that_flang_gives_up_on_is_refused_at_its_line(self) -> None:
        source = "x = 3\n!$omp target map(x)\n!$omp atomic {}\nx = x * 2\n!$omp end target\n"
        (self.folder / "a.f90").write_text(source.format("release") + "end\n")
        result = self.attempt(*FC, "a.f90")
        self.assertRegex(result.stderr, r"a.f90:3:\d+: error: .*write `seq_cst`")
        self.assertNotEqual(result.returncode, 0)
        (self.folder / "a.f90").write_text(source.format("seq_cst") + "print *, int(x)\nend\n")
        self.output(*FC, "a.f90")
        self.assertEqual(self.on_gpu("./a.out").stdout.strip(), "6")

    def test_missing_compiler_names_its_package(self) -> None:
        self.assert_refused(self.attempt(*FC, "a.f90", PATH="/absent"), 1, "package flang-22")
