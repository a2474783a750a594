"""The cases of tests/check, whose reports give a file and an offset here in place of a line."""

import re
import sys

from wine_support import HEDDLE, HERE, InFolder, Result, wine

sys.path.append(str(HERE.parent / "check"))
from test_check import GCC_REPORTS, REPORTS, cases_of  # type: ignore[import-not-found]


def check(family: str, case: str, variant: str) -> Result:
    command = ["run", "--check", f"misuse-{family}", case, variant]
    return wine(HEDDLE, *command, OMP_NUM_THREADS="3", OMP_CANCELLATION="true")


class Checker(InFolder):
    def test_each_misuse_is_reported_once(self) -> None:
        for family in ("gcc", "clang"):
            reports = REPORTS | (GCC_REPORTS if family == "gcc" else {})
            del reports["loops_in_another_order"]  # Only the source tells two like loops apart.
            if family == "clang":
                del reports["nested_lock_unset_by_another_task"]
            for case, (severity, pattern) in reports.items():
                with self.subTest(family=family, case=case):
                    placed = re.sub(r"@\w+", r".*misuse-\\w+.exe\\+0x\\w+", pattern)
                    report = check(family, case, "wrong").stderr
                    self.assertRegex(report, rf"\Aheddle: {severity}: .*{placed}.*\n\Z")

    def test_nothing_is_said_about_correct_programs(self) -> None:
        for family in ("gcc", "clang"):
            for case in [*REPORTS, *(name for name in cases_of("correct.c") if "fork" not in name)]:
                with self.subTest(family=family, case=case):
                    self.assert_output(check(family, case, "right"), r"\Afinished\n\Z")
