"""The installed tree works after it was moved, through each way of building against it."""

import re
import shlex
import shutil

from support import (
    BUILD_TREE,
    COMPILERS,
    ENVIRONMENT,
    LIBRARIES,
    ON_HEDDLE,
    PROGRAMS,
    PROJECT,
    CommandTest,
)

REPORT = PROGRAMS / "report.c"


class MovedTree(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.output("cmake", "--install", BUILD_TREE, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved tree")
        self.heddle = self.prefix / "bin/heddle"

    def assert_runs_on_this_tree(self, *command: str) -> None:
        result = self.attempt(*command, LD_DEBUG="libs")
        self.assertEqual(result.stdout, ON_HEDDLE)
        self.assertIn(f"calling init: {self.prefix}/", result.stderr)

    def build_project(self, package: str, target: str, *flags: str, **variables: str) -> None:
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.16)\n"
            "project(Report C)\n"
            f"find_package({package} REQUIRED)\n"
            f'add_executable(report "{REPORT}")\n'
            f"target_link_libraries(report PRIVATE {target})\n"
        )
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.output("cmake", "-B", "out", *flags, **variables)
        self.output("cmake", "--build", "out")

    def test_run(self) -> None:
        self.assert_runs_on_this_tree(str(self.heddle), "run", str(self.build_report()))

    def test_command_reached_through_a_link(self) -> None:
        (self.folder / "link").symlink_to(self.heddle)
        self.assert_runs_on_this_tree("./link", "run", str(self.build_report()))

    def test_cc(self) -> None:
        self.output(self.heddle, "cc", REPORT)
        self.assert_runs_on_this_tree("./a.out")

    def test_gpu_program_on_the_virtual_gpu(self) -> None:
        if not (LIBRARIES / "gpu.cfg").exists():
            self.skipTest("this build has no GPU support")
        # As on another machine, which lacks the CUDA toolkit that the build found.
        configuration = self.prefix / "lib/heddle/gpu.cfg"
        configuration.write_text(configuration.read_text() + "\n--cuda-path=/absent\n")
        self.output(self.heddle, "cc", "--gpu", "-O2", "-c", PROJECT / "examples/saxpy.c")
        self.output(self.heddle, "cc", "--gpu", "-O2", "saxpy.o")
        said = self.output(self.heddle, "run", "--virtual-gpu", "--seed", "1", "./a.out")
        self.assertEqual(said, "y[9999] = 19999, computed on the device\n")

    def test_gpu_flag_without_gpu_support(self) -> None:
        (self.prefix / "lib/heddle/gpu.cfg").unlink(missing_ok=True)
        self.assert_refused(self.attempt(self.heddle, "cc", "--gpu", REPORT), 1, "needs clang-22")

    def test_pkg_config(self) -> None:
        self.require("pkg-config")
        # pkg-config itself mangles a prefix that has a space.
        self.prefix = self.prefix.rename(self.folder / "moved")
        folder = self.prefix / "lib/pkgconfig"
        flags = self.output("pkg-config", "--cflags", "--libs", "heddle", PKG_CONFIG_PATH=folder)
        for compiler in COMPILERS:
            with self.subTest(compiler):
                self.output(compiler, REPORT, *shlex.split(flags))
                self.assert_runs_on_this_tree("./a.out")

    def test_cmake_package(self) -> None:
        self.build_project("Heddle 0.1", "Heddle::OpenMP", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assert_runs_on_this_tree("out/report")

    def test_stock_find_package_openmp(self) -> None:
        path = f"{self.heddle.parent}:{ENVIRONMENT['PATH']}"
        for compiler in COMPILERS:
            with self.subTest(compiler):
                wrapper = f"heddle cc --compiler {compiler}"
                self.build_project("OpenMP", "OpenMP::OpenMP_C", CC=wrapper, PATH=path)
                self.assert_runs_on_this_tree("out/report")

    def test_nothing_refers_to_the_build_tree(self) -> None:
        for file in filter(lambda path: path.is_file(), self.prefix.rglob("*")):
            content = file.read_bytes()
            if content.startswith(b"\x7fELF"):
                content = self.output("readelf", "--dynamic", file).encode()
            elif b"\0" in content:
                continue
            self.assertNotIn(bytes(BUILD_TREE), content, file)

    def test_no_library_lies_where_it_would_replace_the_systems(self) -> None:
        self.assertCountEqual(
            [path.name for path in (self.prefix / "lib").iterdir()],
            ["cmake", "heddle", "pkgconfig"],
        )


class DebianPackage(CommandTest):
    def test_unpacked_package_runs_and_names_its_dependencies(self) -> None:
        self.require("dpkg-shlibdeps", "file")
        packing = self.attempt("cpack", "--config", BUILD_TREE / "CPackConfig.cmake")
        self.assertEqual(packing.returncode, 0, packing.stderr)
        [package] = self.folder.glob("heddle_*.deb")
        depends = self.output("dpkg-deb", "--field", package, "Depends")
        names = re.findall(r"(?:^|, )([\w.+-]+)", depends)
        self.assertCountEqual(names, ["libc6"])
        self.output("dpkg-deb", "--extract", package, "root")
        self.assertEqual(self.output("root/usr/bin/heddle", "run", self.build_report()), ON_HEDDLE)
