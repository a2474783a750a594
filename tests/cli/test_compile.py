"""`heddle cc`, `heddle c++` and `heddle fc` build programs that run on Heddle by themselves."""

import shlex
from pathlib import Path

from support import BUILD_TREE, COMPILERS, ENVIRONMENT, HEDDLE, ON_HEDDLE, PROGRAMS, CommandTest

REPORT = PROGRAMS / "report.c"


class Compile(CommandTest):
    def assert_only_heddle_is_loaded(self, program: str) -> None:
        words = self.output("ldd", program).split()
        files = {Path(word).resolve().name for word in words if word.startswith("/")}
        runtimes = {file for file in files if file.startswith(("libomp", "libgomp"))}
        self.assertEqual(runtimes, {"libomp-heddle.so"})

    def test_c_in_one_step_and_in_two_without_warnings(self) -> None:
        for compiler in (*COMPILERS, "clang-22"):
            with self.subTest(compiler):
                self.require(compiler)
                self.output(HEDDLE, "cc", "-Wall", REPORT, "-o", "whole", CC=compiler)
                self.output(HEDDLE, "cc", "-Wall", "-c", REPORT, CC=compiler)
                self.output(HEDDLE, "cc", "report.o", "-o", "linked", CC=compiler)
                self.assertEqual(self.output("./whole") + self.output("./linked"), ON_HEDDLE * 2)

    def test_cxx_and_fortran(self) -> None:
        for command, source, variable, compiler in [
            ("c++", "sum.cpp", "CXX", "g++"),
            ("c++", "sum.cpp", "CXX", "clang++-19"),
            ("fc", "sum.f90", "FC", "gfortran"),
            ("fc", "sum.f90", "FC", "flang-22"),
        ]:
            with self.subTest(compiler):
                self.require(compiler)
                self.output(HEDDLE, command, PROGRAMS / source, **{variable: compiler})
                self.assertEqual(self.output("./a.out"), "3\n")
                self.assert_only_heddle_is_loaded("./a.out")

    def test_heddles_header_is_used(self) -> None:
        self.assertIn(f"{BUILD_TREE}/include/heddle/omp.h", self.output(HEDDLE, "cc", "-M", REPORT))

    def test_libraries_built_elsewhere_share_the_runtime(self) -> None:
        plugins = [self.build(f"{cc}.so", "report.c", "-fopenmp", compiler=cc) for cc in COMPILERS]
        self.output(HEDDLE, "cc", PROGRAMS / "load.c")
        self.assertEqual(self.output("./a.out", *plugins), ON_HEDDLE * 2)

    def test_as_the_compiler_of_make(self) -> None:
        path = f"{HEDDLE.parent}:{ENVIRONMENT['PATH']}"
        self.output("make", "CC=heddle cc", f"VPATH={PROGRAMS}", "report", PATH=path)
        self.assertEqual(self.output("./report"), ON_HEDDLE)

    def test_choice_of_compiler(self) -> None:
        def compiler(*options: str, **variables: str) -> str:
            return self.output(HEDDLE, "cc", "--show", *options, **variables).split(" -fopenmp")[0]

        self.assertEqual(compiler(), "cc")
        self.assertEqual(compiler(CC=" "), "cc")
        self.assertEqual(compiler(CC=" ccache  gcc\r"), "ccache gcc")
        self.assertEqual(compiler(CC="gcc", HEDDLE_CC="clang"), "clang")
        self.assertEqual(compiler("--compiler", "icx", HEDDLE_CC="clang"), "icx")
        self.assertEqual(compiler("--compiler=icx"), "icx")

    def test_shown_command_means_the_same_to_a_shell(self) -> None:
        words = ["-c", "-DNAME='$(x)' \"y\"", "", "a b.c"]
        self.assertEqual(shlex.split(self.output(HEDDLE, "cc", "--show", *words))[-4:], words)

    def test_questions_to_the_compiler_do_not_link(self) -> None:
        for question in ("-v", "--version", "-dumpmachine"):
            self.assertEqual(self.attempt(HEDDLE, "cc", question).returncode, 0)

    def test_compilers_failure_passes_through(self) -> None:
        result = self.attempt(HEDDLE, "cc", "absent.c")
        self.assertEqual(result.returncode, 1)
        self.assertIn("absent.c", result.stderr)

    def test_refusals(self) -> None:
        self.assert_refused(self.attempt(HEDDLE, "cc"), 2, "no input files")
        self.assert_refused(self.attempt(HEDDLE, "cc", "a.c", "--compiler"), 2, "needs a value")
        self.assert_refused(self.attempt(HEDDLE, "cc", "-static", REPORT), 1, "statically")
        self.assert_refused(self.attempt(HEDDLE, "cc", REPORT, CC="absent"), 127, "'absent'")
        self.assert_refused(self.attempt(HEDDLE, "fc", "a.f90", PATH="/absent"), 1, "HEDDLE_FC")
