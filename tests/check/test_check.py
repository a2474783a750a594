"""`heddle run --check` and `info omp`, on programs from both compilers."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD_TREE = Path(os.environ.get("BUILD_TREE", HERE.parents[1] / "build")).resolve()
HEDDLE = BUILD_TREE / "bin/heddle"
LIBRARIES = BUILD_TREE / "lib/heddle"
SOURCES = sorted(HERE.glob("*.c"))
COMPILERS = ("gcc", "clang-19")
ENVIRONMENT = {"PATH": os.environ["PATH"], "OMP_NUM_THREADS": "3", "OMP_CANCELLATION": "true"}

Result = subprocess.CompletedProcess[str]

# For each case: what its one report says, with @name for a marked line. An error ends the program.
REPORTS = {
    "barrier_for_some": ("error", "thread 0 reaches a barrier at @orphaned_barrier"),
    "barrier_too_many": ("error", "out of step since .*thread 0 .* at @orphaned_barrier"),
    "barrier_in_single_before_more": ("error", "at @orphaned_barrier"),
    "barrier_as_last_statement": (
        "error",
        "a barrier at (the end of the construct at )?@tail_region",
    ),
    "loop_for_some": ("error", "thread 0 reaches a worksharing loop at @orphaned_loop"),
    "static_loop_for_some": ("error", "thread 0 reaches .* at @static_loop"),
    "single_for_some": ("error", "thread 0 reaches a single construct at @orphaned_single"),
    "sections_for_some": ("error", "thread 0 reaches a sections construct at @orphaned_sections"),
    "constructs_in_another_order": ("error", "0 reaches a single construct at @orphaned_single"),
    "loops_in_another_order": ("error", "thread 0 reaches .* at @other_loop"),
    "loop_with_other_bounds": ("error", "@orphaned_loop with [45] iterations, but .* with [45]"),
    "barrier_far_behind": ("error", "thread 0 reaches a barrier at @orphaned_barrier"),
    "barrier_in_critical_alone": ("warning", "@orphaned_barrier inside .* at @critical_alone"),
    "critical_reentered": (
        "error",
        "@inner_critical that it is already inside, since @outer_critical",
    ),
    "lock_set_twice": ("error", "sets a lock at @second_set that it set at @first_set"),
    "lock_uninitialized": ("error", "uses a lock at @filled_set that was never initialized"),
    "static_lock_uninitialized": ("warning", "a lock at @static_set that was never initialized"),
    "lock_zero_by_luck": ("warning", "uses a lock at @filled_set that was never initialized"),
    "nested_lock_uninitialized": ("error", "at @filled_nested_set that was never initialized"),
    "nested_lock_that_looks_held": ("error", "at @filled_nested_set .* never initialized"),
    "lock_used_after_destruction": ("warning", "at @late_set that has been destroyed"),
    "lock_destroyed_while_held": ("warning", "destroys a lock at @destroy .* at @doomed_set"),
    "lock_unset_while_free": ("warning", "unsets a lock at @free_unset that is not set"),
    "lock_unset_by_another_thread": (
        "warning",
        "1 unsets a lock at @thread_unset .* 0, set at @thread_set",
    ),
    "nested_lock_unset_by_another_task": ("warning", "@task_unset that another task.* @task_set"),
    "two_locks_in_a_cycle": ("error", "2 threads take locks in a cycle; .* at @second_lock"),
    "three_locks_in_a_cycle": ("error", "3 threads take locks in a cycle; .* at @second_lock"),
    "cycle_that_is_lucky": ("warning", "3 threads .* can deadlock: thread 2 .* at @second_lock"),
    "cycle_behind_a_guard": ("error", "2 threads take locks in a cycle; .* at @guarded_set"),
    "lock_held_at_a_barrier": ("error", "1 waits at @starved_set .* thread 0 took at @kept_set"),
    "event_never_fulfilled": ("error", "detached task at @detach whose event is never fulfilled"),
    "event_awaited_alone": ("error", "detached task at @detach whose event is never fulfilled"),
    "event_left_at_exit": ("warning", "detached task at @detach whose event was never fulfilled"),
}
for inner in ("barrier", "loop"):
    for outer in ("critical", "masked", "single", "ordered", "loop"):
        REPORTS[f"{inner}_in_{outer}"] = ("error", f"at @orphaned_{inner} inside .* at @{outer}")
    REPORTS[f"{inner}_in_task"] = ("error", f"at @orphaned_{inner} inside a task")
REPORTS["barrier_in_loop"] = ("error", "reaches a barrier at @orphaned_barrier")

# GCC makes no call for these constructs' ends, so the report is that the others do not follow.
GCC_REPORTS = {
    f"{inner}_in_{outer}": ("error", f"at @orphaned_{inner}")
    for inner in ("barrier", "loop")
    for outer in ("masked", "single")
}


def with_places(pattern: str) -> str:
    """Replaces each @name with the places that the sources mark with it."""

    def places(mark: re.Match[str]) -> str:
        found = [
            f"{source.name}:{number}"
            for source in SOURCES
            for number, line in enumerate(source.read_text().splitlines(), 1)
            if line.endswith(f"// {mark[0]}")
        ]
        assert found, mark[0]
        return rf"({'|'.join(found)})\b"

    return re.sub(r"@\w+", places, pattern)


def cases_of(*sources: str) -> list[str]:
    text = "".join((HERE / source).read_text() for source in sources)
    return re.findall(r"^CASE\((\w+)\)", text, re.MULTILINE)


def run(*command: str | Path, **variables: str) -> Result:
    environment = ENVIRONMENT | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


class Programs(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def build(self, compiler: str, flags: str = "-g -O2") -> Path:
        program = self.folder / f"{compiler} {flags}"
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        if not program.exists():
            words = [*flags.split(), "-fopenmp", "-D_GNU_SOURCE", "-rdynamic"]
            result = run(compiler, *words, *SOURCES, "-o", program)
            self.assertEqual(result.returncode, 0, result.stderr)
        return program


class Misuse(Programs):
    def check(self, program: Path, case: str, variant: str, **variables: str) -> Result:
        return run(HEDDLE, "run", "--check", "--", program, case, variant, **variables)

    def assert_report(self, result: Result, severity: str, pattern: str) -> None:
        self.assertRegex(result.stderr, rf"\Aheddle: {severity}: .*{with_places(pattern)}.*\n\Z")
        ending = (1, "") if severity == "error" else (0, "finished\n")
        self.assertEqual((result.returncode, result.stdout), ending)

    def test_each_misuse_is_reported_once_at_its_line(self) -> None:
        self.assertLessEqual(set(cases_of("constructs.c", "locks.c")), set(REPORTS))
        for compiler in COMPILERS:
            program = self.build(compiler)
            for case, report in (REPORTS | (GCC_REPORTS if compiler == "gcc" else {})).items():
                if compiler != "gcc" and case == "nested_lock_unset_by_another_task":
                    continue  # There a nested lock belongs to the thread, as in libomp.
                with self.subTest(compiler=compiler, case=case):
                    self.assert_report(self.check(program, case, "wrong"), *report)

    def test_nothing_is_said_about_correct_programs(self) -> None:
        for compiler in COMPILERS:
            program = self.build(compiler)
            for case in [*REPORTS, *cases_of("correct.c")]:
                with self.subTest(compiler=compiler, case=case):
                    result = self.check(program, case, "right")
                    outcome = (result.returncode, result.stdout, result.stderr)
                    self.assertEqual(outcome, (0, "finished\n", ""))

    def test_without_debugging_information_the_place_is_function_and_offset(self) -> None:
        result = self.check(self.build("gcc", "-O0"), "lock_set_twice", "wrong")
        self.assert_report(result, "error", r"at lock_set_twice\+0x[0-9a-f]+ that")

    def test_without_the_command_the_place_is_file_and_offset(self) -> None:
        copy = shutil.copytree(LIBRARIES, self.folder / "alone/lib/heddle", symlinks=True)
        settings = {"LD_LIBRARY_PATH": str(copy), "KMP_CONSISTENCY_CHECK": "all"}
        result = run(self.build("gcc"), "lock_set_twice", "wrong", **settings)
        self.assert_report(result, "error", r"at gcc -g -O2\+0x[0-9a-f]+ that")

    def test_threads_that_spin_for_ever_are_found_too(self) -> None:
        case = "event_never_fulfilled"
        result = self.check(self.build("gcc"), case, "wrong", OMP_WAIT_POLICY="active")
        self.assert_report(result, *REPORTS[case])

    def test_the_checker_is_off_unless_asked_for(self) -> None:
        result = run(HEDDLE, "run", "--", self.build("gcc"), "lock_unset_while_free", "wrong")
        self.assertEqual((result.returncode, result.stderr), (0, ""))


@unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
class Debugger(Programs):
    THREADS = (
        r"\* +1 +1 +1 +0 of 4 +0 +working at @stop +explicit 0x\w+ at @stopping_task",
        r" +2 +1 +1 +1 of 4 +0 +waits for a lock at @blocked_set +implicit",
        r" +3 +1 +1 +2 of 4 +0 +waits for a critical section at stopped.c:\d+ +implicit",
        r" +4 +1 +1 +3 of 4 +0 +in a barrier at stopped.c:\d+ +implicit",
        r" +5 +- +- +- +0 +idle +-",
        r" +6 +- +- +- +- +not an OpenMP thread +-",
    )

    def gdb(self, *arguments: str | Path) -> str:
        script = BUILD_TREE / "share/heddle/heddle-gdb.py"
        place = f"{{{min(os.sched_getaffinity(0))}}}"
        settings = {"LD_LIBRARY_PATH": str(LIBRARIES), "OMP_PLACES": place, "OMP_STACKSIZE": "1M"}
        result = run("gdb", "-nx", "-batch", "-x", script, *arguments, **settings)
        if "ptrace" in result.stderr:
            self.skipTest("this machine does not let gdb trace a program")
        return result.stdout + result.stderr

    def test_info_omp_shows_each_thread_live_and_in_a_core_file(self) -> None:
        table = with_places("\n".join(self.THREADS))
        for compiler in COMPILERS:
            program, core = self.build(compiler, "-g -O1"), self.folder / "core"
            commands = ("run stopped right", "info omp", "info threads", f"gcore {core}")
            with self.subTest(compiler):
                live = self.gdb(*(f"-ex={command}" for command in commands), program)
                self.assertRegex(live, table)
                self.assertIn('"heddle-3"', live)
                self.assertRegex(self.gdb("-ex=info omp", program, core), table)

    def test_info_omp_says_when_there_is_nothing_to_show(self) -> None:
        self.assertIn("no threads", self.gdb("-ex=info omp"))
        self.assertIn("not running on Heddle", self.gdb("-ex=starti", "-ex=info omp", "true"))
