"""Stretches of a running process, and recordings that the program has written over."""

import errno
import json
import sys

from profiles import LIBRARY, SOURCES, ProfileTest, Report, compiled, driver, place
from support import HEDDLE, LIBRARIES

OUTPUTS = ("-o", "trace.json", "--html", "page.html")


class Stretches(ProfileTest):
    def reports(self, mode: str, compiler: str) -> list[Report]:
        library = compiled(compiler, "-g", *LIBRARY)
        words = (SOURCES / "stretches.py", HEDDLE, LIBRARIES / "libomp-heddle.so", library, mode)
        result = self.attempt(HEDDLE, "run", sys.executable, *words, OMP_NUM_THREADS="2")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(set(result.stdout.splitlines()), {f"0 {errno.EBUSY}"})
        return [Report(text) for text in result.stderr.split("heddle: profile of ")[1:]]

    def test_each_stretch_has_only_its_own_constructs(self) -> None:
        first, second = self.reports("alone", "gcc")
        self.assert_runs_of_constructs(first, 1)
        self.assert_runs_of_constructs(second, 2)
        self.assertIn(", 2 threads\n", second.text)

    def test_recording_starts_and_stops_while_another_thread_is_in_regions(self) -> None:
        for report in self.reports("beside", "clang-19"):
            self.assertGreaterEqual(report.calls("critical"), 30)
            self.assertNotIn("Damaged", report.text)

    def test_parent_that_records_nothing_gets_an_empty_report(self) -> None:
        self.assertIn("No OpenMP construct ran", self.profile("--parent").text)
        self.assert_refused(self.attempt(HEDDLE, "profile", "--parent", "ls"), 2, "no program")


class Damage(ProfileTest):
    def damaged(self, *how: str) -> Report:
        script = '"$0" run 10 && exec "$@"'
        damage = (sys.executable, "-S", str(SOURCES / "damage.py"), *how)
        report = self.profile(*OUTPUTS, "sh", "-c", script, driver(), *damage)
        json.loads((self.folder / "trace.json").read_text())
        return report

    def test_whole_recording_is_not_called_damaged(self) -> None:
        self.assertNotRegex(self.damaged("nothing").text, "Damaged|Missing")

    def test_records_are_found_without_the_header(self) -> None:
        report = self.damaged("header")
        self.assertRegex(report.text, r"Damaged: [^:]* its\s+header")
        self.assert_runs_of_constructs(report, 1)

    def test_constructs_are_found_without_the_head_of_their_record(self) -> None:
        report = self.damaged("head")
        self.assertRegex(report.text, r"Damaged: [^:]*1\s+of\s+the\s+threads'")
        self.assert_runs_of_constructs(report, 1)

    def test_recording_that_is_cut_off_keeps_its_first_threads(self) -> None:
        report = self.damaged("tail")
        self.assertIn("Missing: 1 thread, cut off", report.text)
        self.assertEqual(report.row(place("constructs.c", "region")).calls, 3)

    def test_recording_of_which_nothing_is_left(self) -> None:
        report = self.damaged("all")
        self.assertEqual(report.rows, [])
        for text in (report.text, (self.folder / "page.html").read_text()):
            self.assertRegex(text, r"(?s)No construct could be read.*Damaged")

    def test_scattered_damage_never_stops_the_report(self) -> None:
        for seed in range(12):
            self.assertRegex(self.damaged("scattered", str(seed)).text, "Damaged|Missing")

    def test_program_outlives_damage_to_its_own_records(self) -> None:
        damage = f"{sys.executable} -S {SOURCES / 'damage.py'} all"
        self.assertIn("Damaged", self.profile(*OUTPUTS, driver(), "around", damage).text)
