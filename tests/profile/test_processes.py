"""However a program lives and ends, its record is kept and the command does not show."""

import signal
import subprocess

from profiles import ProfileTest, Report, compiled, driver, place
from support import ENVIRONMENT, HEDDLE


class Processes(ProfileTest):
    def test_program_without_openmp_keeps_its_output_and_status(self) -> None:
        result = self.attempt(HEDDLE, "profile", "--", "sh", "-c", 'echo "$0"; exit 7', "-o x")
        self.assertEqual((result.returncode, result.stdout), (7, "-o x\n"))
        self.assertIn("exit status 7\nNo OpenMP construct ran", result.stderr)
        self.assertIn("(100% of the run)", result.stderr)

    def test_program_inherits_no_descriptor_and_no_blocked_signal(self) -> None:
        script = "ls /proc/self/fd; exec grep -E 'Sig(Blk|Ign)' /proc/self/status"
        result = self.attempt(HEDDLE, "profile", "-o", "trace.json", "sh", "-c", script)
        self.assertEqual(result.stdout, self.output("sh", "-c", script))

    def test_forked_child_adds_only_its_own_work(self) -> None:
        report = self.profile(driver(), "fork")
        self.assert_runs_of_constructs(report, 3)
        self.assertIn("4 threads in 2 processes", report.text)

    def test_fork_inside_a_region(self) -> None:
        report = self.profile(driver(), "fork-inside")
        self.assert_runs_of_constructs(report, 2)
        self.assertEqual(report.row(place("driver.c", "forking")).calls, 1)

    def test_work_before_and_after_exec_is_kept(self) -> None:
        report = self.profile(driver(), "exec", driver(), "run", "10")
        self.assert_runs_of_constructs(report, 2)

    def test_programs_that_a_script_starts_are_added_up(self) -> None:
        script = '"$0" run 10 & "$0" run 10; wait'
        self.assert_runs_of_constructs(self.profile("sh", "-c", script, driver()), 2)

    def test_threads_that_have_ended_are_counted(self) -> None:
        self.assert_runs_of_constructs(self.profile(driver(), "threads", "5"), 5)

    def test_program_that_ends_inside_a_region_is_recorded_to_its_end(self) -> None:
        for number in (0, signal.SIGSEGV, signal.SIGKILL):
            with self.subTest(number):
                words = ("end-inside", str(int(number)))
                report = self.profile(driver(), *words, status=-number or 3)
                self.assert_runs_of_constructs(report, 1)
                self.assertGreaterEqual(report.row(place("driver.c", "fatal")).seconds, 0.02)
                self.assertIn("ended by a signal" if number else "exit status 3", report.text)

    def signal_waiting_program(self, number: int) -> str:
        """Returns the command's standard error, once the program has let go of it too."""
        with subprocess.Popen(
            [HEDDLE, "profile", driver(), "wait"],
            env=ENVIRONMENT | {"OMP_NUM_THREADS": "2"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as command:
            assert command.stdout
            self.assertEqual(command.stdout.readline(), "ready\n")
            command.send_signal(number)
            _, text = command.communicate(timeout=300)
        self.assertEqual(command.returncode, -number)
        return text

    def test_signal_to_the_command_reaches_the_program(self) -> None:
        for number in (signal.SIGTERM, signal.SIGUSR1):
            self.assert_runs_of_constructs(Report(self.signal_waiting_program(number)), 1)

    def test_killing_the_command_kills_the_program(self) -> None:
        self.assertEqual(self.signal_waiting_program(signal.SIGKILL), "")

    def test_profiling_keeps_the_order_of_a_reduction(self) -> None:
        program = compiled("clang-19", "sum.c")
        self.assertEqual(self.attempt(HEDDLE, "profile", program).stdout, self.on_heddle(program))

    def test_missing_program_is_refused_without_a_report(self) -> None:
        self.assert_refused(self.attempt(HEDDLE, "profile", "./absent"), 127, "./absent")

    def test_file_that_is_no_recording_is_left_alone(self) -> None:
        notes = self.folder / "notes"
        notes.write_text("my notes\n" * 100)
        result = self.attempt(HEDDLE, "run", driver(), "run", "10", HEDDLE_PROFILE=notes)
        self.assert_refused(result, 0, "is not a recording")
        self.assertEqual(notes.read_text(), "my notes\n" * 100)
