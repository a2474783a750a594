"""Threads that have no CPU are not called unbalanced, and the report says who took it."""

import os
import re
import subprocess
from pathlib import Path

from profiles import ProfileTest, Report, compiled
from support import HEDDLE, Word

SECONDS = "0.8"


class Shortage(ProfileTest):
    def setUp(self) -> None:
        super().setUp()
        self.require_two_cpus()
        self.program = compiled("gcc", "-pthread", "busy.c")
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(allowed)[:2])
        self.addCleanup(os.sched_setaffinity, 0, allowed)

    def first_finding(self, report: Report) -> str:
        others = re.search(r"other processes used ([\d.]+),", report.text)
        if not others or float(others[1]) > 0.3:
            self.skipTest("other processes are using these CPUs")
        self.assertTrue(report.findings, report.text)
        return report.findings[0]

    def test_busy_machine_is_the_first_finding(self) -> None:
        for _ in range(4):
            rival = self.enterContext(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            self.addCleanup(rival.kill)
        # A machine that is busy already may need longer to show the program twice.
        for seconds in (SECONDS, "4"):
            report = self.profile(self.program, seconds, "0")
            if "\nCPUs: 2" in report.text:
                break
        self.assertRegex(report.findings[0], "^The machine is busy: .*OMP_NUM_THREADS=1")
        lost = report.rows[0].percent_lost
        self.assertGreater(lost["no CPU"], max(25, 2 * lost["imbalance"]), report.text)
        self.assertNotRegex(report.text, "unbalanced|nowait")

    def test_another_pool_of_threads(self) -> None:
        finding = self.first_finding(self.profile(self.program, SECONDS, "4"))
        self.assertRegex(finding, "^The program has another pool of threads: 4 threads outside")

    def test_pool_of_a_known_library_gets_its_setting(self) -> None:
        self.output("gcc", "-shared", "-xc", "/dev/null", "-o", "libopenblas.so.0")
        report = self.profile(self.program, SECONDS, "4", LD_PRELOAD="./libopenblas.so.0")
        self.assertIn("set OPENBLAS_NUM_THREADS=1", self.first_finding(report))

    def test_several_processes_that_each_have_a_team(self) -> None:
        script = f'for i in 1 2 3 4; do "$0" {SECONDS} 0 & done; wait'
        finding = self.first_finding(self.profile("sh", "-c", script, self.program))
        self.assertRegex(finding, "^Several processes or threads open teams .*OMP_NUM_THREADS=1")

    def limited_cgroup(self) -> Path:
        """A child of the test's own cgroup, with a third of a CPU."""
        own = re.search(r"^\d+:cpu(?:,cpuacct)?:(.*)$", Path("/proc/self/cgroup").read_text(), re.M)
        if not own:
            self.skipTest("there is no cpu controller of version 1")
        folder = Path(f"/sys/fs/cgroup/cpu{own[1]}/heddle-test-{os.getpid()}")
        try:
            folder.mkdir()
        except OSError as error:
            self.skipTest(f"no cgroup can be made: {error}")
        self.addCleanup(folder.rmdir)
        (folder / "cpu.cfs_period_us").write_text("30000")
        (folder / "cpu.cfs_quota_us").write_text("10000")
        return folder

    def test_quota(self) -> None:
        enter: tuple[Word, ...] = ("sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"')
        words = (self.limited_cgroup(), HEDDLE, "profile", self.program, SECONDS, "0")
        report = Report(self.attempt(*enter, *words, OMP_NUM_THREADS="2").stderr)
        self.assertRegex(
            self.first_finding(report),
            "^The CPU quota is used up: .* 2 threads were asked for.*OMP_NUM_THREADS=1",
        )
