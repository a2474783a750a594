"""Constructs are counted exactly, and named by where they are in the program."""

import shutil

from profiles import LIBRARY, ProfileTest, compiled, driver, line_of, place
from support import COMPILERS


class Places(ProfileTest):
    def test_constructs_have_their_lines_and_counts(self) -> None:
        for compiler in COMPILERS:
            with self.subTest(compiler):
                report = self.profile(driver(compiler), "run", "10")
                self.assert_runs_of_constructs(report, 1)
                self.assertEqual(report.row(place("constructs.c", "region")).threads, 2)
                self.assertEqual(report.row(place("constructs.c", "critical")).calls, 30)
                self.assertEqual((report.calls("loop"), report.calls("single")), (3, 3))
                loop = next(row for row in report.rows if row.construct == "loop")
                line = int(loop.location.removeprefix("constructs.c:"))
                self.assertAlmostEqual(line, line_of("constructs.c", "loop"), delta=2)
                self.assertIn("Tasks: 30, ", report.text)

    def test_region_that_is_a_tail_call_has_its_own_line(self) -> None:
        for compiler in COMPILERS:
            report = self.profile(driver(compiler), "run", "1")
            self.assertEqual(report.row(place("constructs.c", "tail_call")).calls, 2)

    def test_teams_and_the_regions_inside_them(self) -> None:
        for compiler in COMPILERS:
            report = self.profile(driver(compiler), "teams")
            self.assertEqual((report.calls("teams"), report.calls("parallel")), (1, 2))

    def test_tasks_nested_past_the_recorders_stack_are_still_counted(self) -> None:
        report = self.profile(driver(), "chain", "5000")
        self.assertEqual(report.row(place("constructs.c", "descend")).calls, 5000)
        self.assertEqual(report.row(place("constructs.c", "chain")).calls, 1)

    def test_without_debug_information_a_place_is_a_function(self) -> None:
        for compiler in COMPILERS:
            report = self.profile(compiled(compiler, "driver.c", "constructs.c"), "run", "10")
            self.assertEqual(report.calls("task"), 30)
            for row in report.rows:
                self.assertRegex(row.location, r"^(run_constructs|ends_with_region)$")

    def test_lines_come_from_a_separate_debug_file(self) -> None:
        self.output("objcopy", "--only-keep-debug", driver(), "bare.debug")
        self.output("objcopy", "--strip-all", "--add-gnu-debuglink=bare.debug", driver(), "bare")
        self.assert_runs_of_constructs(self.profile("./bare", "run", "10"), 1)

    def test_fortran(self) -> None:
        self.require("gfortran")
        (self.folder / "a.f90").write_text(
            "real :: a(9)\n!$omp parallel do\ndo i = 1, 9\na(i) = i\nend do\nprint *, a\nend\n"
        )
        self.output("gfortran", "-g", "-fopenmp", "a.f90")
        self.assertEqual(self.profile("./a.out").row("a.f90:2").calls, 1)

    def test_stripped_library_is_named_by_what_is_left(self) -> None:
        shutil.copy(compiled("gcc", "-s", *LIBRARY), self.folder / "libbare.so")
        report = self.profile(driver(), "open", "./libbare.so")
        for row in report.rows:
            self.assertRegex(row.location, r"^run_constructs( #\d)?$|libbare\.so\+0x\w+$")
        self.assertEqual(report.calls("task"), 30)

    def test_libraries_that_take_turns_at_one_address_are_told_apart(self) -> None:
        shutil.copy(compiled("gcc", "-g", *LIBRARY), self.folder / "one.so")
        shutil.copy(compiled("gcc", "-s", *LIBRARY), self.folder / "two.so")
        report = self.profile(driver(), "open", "./one.so", "./two.so", "./one.so")
        self.assertEqual(report.row(place("constructs.c", "region")).calls, 6)

    def test_relative_library_is_found_after_a_change_of_directory(self) -> None:
        shutil.copy(compiled("clang-19", "-g", *LIBRARY), self.folder / "one.so")
        self.assert_runs_of_constructs(self.profile(driver(), "open", "./one.so"), 1)

    def test_regions_may_run_in_a_librarys_constructor(self) -> None:
        library = compiled("gcc", "-g", "-Wl,-Bsymbolic", "constructor.c", *LIBRARY)
        self.assert_runs_of_constructs(self.profile(driver(), "open", library), 2)

    def test_constructs_past_the_table_of_sites_are_counted_together(self) -> None:
        (self.folder / "a.c").write_text(
            "#include <omp.h>\nint main(void) { static omp_lock_t l; omp_init_lock(&l);\n"
            + "omp_set_lock(&l); omp_unset_lock(&l);" * 7000
            + "}\n"
        )
        self.output("gcc", "-g", "-fopenmp", "a.c")
        report = self.profile("./a.out")
        self.assertEqual({row.location for row in report.rows}, {"a.c:3", "elsewhere"})
        self.assertEqual(report.calls("lock"), 7000)
