"""Each finding is given at the right line, and nothing is said of the program's correct twin."""

from collections.abc import Callable

from profiles import ProfileTest, Report, compiled, line_of, place
from support import COMPILERS

# A thread that wakes late is truly unbalanced. On a busy machine the case is therefore run again
# with longer sleeps, until the delays are small beside them. A wrong report stays wrong.
UNITS_MS = (15, 40, 100, 250, 600, 1500)


class Findings(ProfileTest):
    def setUp(self) -> None:
        super().setUp()
        self.require_two_cpus()

    def expect(self, case: str, holds: Callable[[Report, str], bool]) -> None:
        for compiler in COMPILERS:
            program = compiled(compiler, "-g", "findings.c")
            for unit in UNITS_MS:
                report = self.profile(program, case, str(unit), OMP_WAIT_POLICY="passive")
                if report.rows and holds(report, compiler):
                    break
            else:
                self.fail(f"{case}, built by {compiler}:\n{report.text}")

    def expect_finding(self, case: str, *phrases: str, gcc_offset: int = 0) -> None:
        """GCC gives the calls of some constructs the line after or before the directive's."""

        def holds(report: Report, compiler: str) -> bool:
            line = line_of("findings.c", case)
            lines = {line, line + gcc_offset} if compiler == "gcc" else {line}
            return (
                len(report.own_findings) == 1
                and report.own_findings[0].startswith(tuple(f"findings.c:{n}: " for n in lines))
                and all(phrase in report.own_findings[0] for phrase in phrases)
            )

        self.expect(case, holds)

    def expect_only(self, case: str, *phrases: str) -> None:
        def holds(report: Report, _: str) -> bool:
            texts = report.own_findings
            return len(texts) == 1 and all(phrase in texts[0] for phrase in phrases)

        self.expect(case, holds)

    def expect_nothing(self, case: str) -> None:
        self.expect(case, lambda report, _: not report.own_findings)

    def test_unbalanced_loop(self) -> None:
        self.expect_finding("uneven_loop", "unbalanced", "schedule(dynamic)")
        self.expect_nothing("uneven_loop_with_dynamic_schedule")
        self.expect_nothing("even_loop")

    def test_only_the_unbalanced_loop_of_a_region_is_blamed(self) -> None:
        self.expect_finding("second_of_two_loops_uneven", "unbalanced", gcc_offset=1)

    def test_team_that_waits_for_a_single(self) -> None:
        self.expect_finding("long_single", "unbalanced", "nowait", gcc_offset=-2)

    def test_hot_critical_section(self) -> None:
        self.expect_finding("hot_critical", "critical section is hot", "reduction")
        self.expect_nothing("brief_critical")

    def test_hot_lock(self) -> None:
        self.expect_finding("one_lock", "lock is hot")
        self.expect_nothing("lock_for_each_thread")

    def test_regions_that_are_too_small(self) -> None:
        self.expect_finding("tiny_regions", "region is too small", "2,000 calls")
        self.expect_nothing("tiny_steps_in_one_region")

    def test_small_regions_and_short_unbalanced_ones_are_added_up(self) -> None:
        for calls, body, phrase in (
            (100, "n++", "40 regions are too small for their teams: 4,000 calls"),
            (1, "usleep(omp_get_thread_num() * 200 * atoi(v[1]))", "constructs are unbalanced"),
        ):
            region = f"for (int i = 0; i < {calls}; i++) {{\n#pragma omp parallel\n{body};\n}}\n"
            headers = "".join(f"#include <{name}.h>\n" for name in ("omp", "stdlib", "unistd"))
            source = f"{headers}_Atomic int n;\nint main(int c, char **v) {{\n{region * 40}}}\n"
            (self.folder / "a.c").write_text(source)
            self.output("gcc", "-g", "-fopenmp", "a.c")
            reports = (self.profile("./a.out", str(n), OMP_WAIT_POLICY="passive") for n in UNITS_MS)
            found = (text for report in reports for text in report.own_findings if phrase in text)
            self.assertIn("The costliest are a.c:", next(found, ""))

    def test_serial_time_is_found_with_the_region_that_follows_it(self) -> None:
        after = place("findings.c", "after_serial_work")
        self.expect_only("serial_work", "% serial", f"comes just before {after}")

    def test_findings_are_ranked_by_the_time_at_stake(self) -> None:
        def holds(report: Report, _: str) -> bool:
            texts = report.own_findings
            return len(texts) == 2 and "% serial" in texts[0] and "unbalanced" in texts[1]

        self.expect("uneven_loop_after_long_start", holds)

    def test_program_without_source_gets_a_setting_first(self) -> None:
        program = compiled("gcc", "findings.c")
        reports = (self.profile(program, "hot_critical", str(unit)) for unit in UNITS_MS)
        finding = next(report.own_findings[0] for report in reports if report.own_findings)
        self.assertRegex(finding, "Remedy: [^.]*OMP_NUM_THREADS=1.* With the source: ")

    def test_folded_regions_are_reported_and_their_turns_are_no_imbalance(self) -> None:
        program = compiled("gcc", "-g", "findings.c")
        report = self.profile(program, "tiny_regions", "1", HEDDLE_FOLD="always")
        self.assertRegex(report.text, r"\nFolded: [\d,]+ of 2,000 regions")
        self.assertEqual((report.rows[0].calls, report.rows[0].threads), (2000, 2))
        self.assertNotIn("unbalanced", report.text)
        for finding in report.own_findings:
            if "too small" in finding:
                self.assertIn("Heddle folded", finding)

    def test_tasks_that_are_too_small(self) -> None:
        self.expect_finding("tiny_tasks", "tasks are too small", "400,000", "cutoff")
        self.expect_nothing("large_tasks")

    def test_more_threads_than_cpus(self) -> None:
        self.expect_finding("too_many_threads", "more threads than CPUs", "OMP_NUM_THREADS")
        self.expect_finding("nested_teams", "more threads than CPUs", "OMP_MAX_ACTIVE_LEVELS")
        self.expect_nothing("few_enough_threads")

    def test_loop_whose_work_all_falls_to_one_of_two_threads_loses_half(self) -> None:
        def holds(report: Report, _: str) -> bool:
            lost = report.row(place("findings.c", "uneven_loop")).percent_lost
            return 42 <= lost["imbalance"] <= 50 and lost["locks"] == 0

        self.expect("uneven_loop", holds)

    def test_wait_for_a_lock_is_not_imbalance(self) -> None:
        def holds(report: Report, _: str) -> bool:
            lost = report.rows[0].percent_lost
            return 20 <= lost["locks"] <= 30 and lost["imbalance"] < 8

        self.expect("one_lock", holds)

    def test_tasks_of_one_producer_are_sized_and_stolen(self) -> None:
        self.expect(
            "large_tasks",
            lambda report, _: (
                "Task sizes: 8 of 10 ms or more\n" in report.text and "; 4 stolen\n" in report.text
            ),
        )
