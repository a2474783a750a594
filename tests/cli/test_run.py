"""What passes through `heddle run`, its options, and what it says when it cannot do its job."""

import os
import shutil
import signal

from support import HEDDLE, LIBRARIES, CommandTest


class PassingThrough(CommandTest):
    def test_arguments(self) -> None:
        words = ["", "two words", "--help", "--", "--check", "$HOME", "é\n"]
        self.assertEqual(self.on_heddle("printf", "%s|", *words), "|".join(words) + "|")

    def test_options_end_at_the_program(self) -> None:
        self.assertEqual(self.output(HEDDLE, "run", "printf", "%s", "--check"), "--check")

    def test_program_name_as_it_was_typed(self) -> None:
        self.assertEqual(self.on_heddle("sh", "-c", "echo $0"), "sh\n")

    def test_exit_status(self) -> None:
        self.assertEqual(self.attempt(HEDDLE, "run", "sh", "-c", "exit 42").returncode, 42)

    def test_death_by_signal(self) -> None:
        result = self.attempt(HEDDLE, "run", "sh", "-c", "kill -TERM $$")
        self.assertEqual(result.returncode, -signal.SIGTERM)

    def test_process_id_so_that_signals_reach_the_program(self) -> None:
        ids = self.output("sh", "-c", "echo $$; exec \"$0\" run sh -c 'echo $$'", HEDDLE).split()
        self.assertEqual(ids[0], ids[1])

    def test_ignored_signals_and_open_files(self) -> None:
        for probe in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
            on_heddle = self.output("nohup", HEDDLE, "run", *probe)
            self.assertEqual(on_heddle, self.output("nohup", *probe))

    def test_environment_but_for_two_lists_of_the_loader(self) -> None:
        lists = {"LD_PRELOAD": "libm.so.6", "LD_LIBRARY_PATH": "/mine::/more"}
        before = set(self.output("env", **lists).splitlines())
        library_path, preload = sorted(set(self.on_heddle("env", **lists).splitlines()) - before)
        self.assertEqual(library_path, f"LD_LIBRARY_PATH={LIBRARIES}/run:/mine::/more")
        self.assertTrue(preload.startswith("LD_PRELOAD=libm.so.6:"), preload)

    def test_nested_runs_add_nothing(self) -> None:
        probe = ["printenv", "LD_PRELOAD", "LD_LIBRARY_PATH"]
        self.assertEqual(self.on_heddle(HEDDLE, "run", *probe), self.on_heddle(*probe))


class Options(CommandTest):
    def test_check(self) -> None:
        seen = self.output(HEDDLE, "run", "--check", "printenv", "KMP_CONSISTENCY_CHECK")
        self.assertEqual(seen, "all\n")

    def test_virtual_gpu(self) -> None:
        options = ["--seed", "7", "--virtual-gpu", "--devices=2", "--step-limit", "1000"]
        names = ["HEDDLE_VGPU_SEED", "HEDDLE_VGPU_DEVICES", "HEDDLE_VGPU_STEP_LIMIT"]
        seen = self.output(
            HEDDLE, "run", *options, "printenv", *names, "LD_LIBRARY_PATH", LD_LIBRARY_PATH="/mine"
        )
        self.assertEqual(
            seen.split("\n"), ["7", "2", "1000", f"{LIBRARIES}/run:{LIBRARIES}/vgpu:/mine", ""]
        )

    def test_virtual_gpu_plays_other_gpus(self) -> None:
        options = ["--virtual-gpu", "--arch", "sm_75", "--unified-memory", "--full-size"]
        names = ["HEDDLE_VGPU_ARCH", "HEDDLE_VGPU_UNIFIED", "HEDDLE_VGPU_FULL_SIZE"]
        seen = self.output(HEDDLE, "run", *options, "printenv", *names)
        self.assertEqual(seen.split(), ["sm_75", "true", "true"])

    def test_bad_command_lines(self) -> None:
        for words, cause in [
            (["jog"], "unknown command 'jog'"),
            (["run"], "no program"),
            (["run", "--"], "no program"),
            (["run", "--virtual-gpu", "--arch=sm_60", "true"], "--arch takes sm_70, sm_72"),
            (["run", "--fast", "true"], "unknown option '--fast'"),
            (["run", "--virtual-gpu", "--seed"], "'--seed' needs a value"),
            (["run", "--virtual-gpu", "--seed", "-1", "true"], "not '-1'"),
            (["run", "--virtual-gpu", "--seed", "1" * 30, "true"], "whole number"),
            (["run", "--virtual-gpu", "--devices", "99", "true"], "not '99'"),
            (["run", "--seed", "1", "true"], "--seed needs --virtual-gpu"),
        ]:
            with self.subTest(words):
                self.assert_refused(self.attempt(HEDDLE, *words), 2, cause)


class OutOfReach(CommandTest):
    def test_programs_that_cannot_start(self) -> None:
        (self.folder / "data").touch()
        self.write_script("orphan", "#!/no/such/shell\n")
        for program, status, cause in [
            ("no-such-program", 127, "No such file"),
            ("./data", 126, "Permission denied"),
            ("./orphan", 127, "its interpreter is missing"),
        ]:
            with self.subTest(program):
                self.assert_refused(self.attempt(HEDDLE, "run", program), status, cause)

    def test_static_program_runs_with_a_warning(self) -> None:
        for flag in ("-static", "-static-pie"):
            with self.subTest(flag):
                self.attempt(
                    "gcc", flag, "-w", "-xc", self.write_script("a.c", "main(){return 3;}")
                )
                result = self.attempt(HEDDLE, "run", "a.out", PATH=f"/bin:{self.folder}")
                self.assert_refused(result, 3, "a.out' is statically linked")
        script = self.write_script("script", f"#! {self.folder}/a.out -x\n")
        self.assert_refused(self.attempt(HEDDLE, "run", script), 3, "a.out' is statically linked")

    def test_setuid_program_runs_with_a_warning(self) -> None:
        if os.getuid() != 0:
            self.skipTest("only root can give a file away")
        program = shutil.copy("/bin/true", self.folder)
        os.chown(program, 65534, -1)
        os.chmod(program, 0o4755)
        self.assert_refused(self.attempt(HEDDLE, "run", program), 0, "is setuid")

    def test_tree_whose_path_the_loader_cannot_take(self) -> None:
        (self.folder / "a:b/bin").mkdir(parents=True)
        moved = shutil.copy(HEDDLE, self.folder / "a:b/bin")
        self.assert_refused(self.attempt(moved, "run", "true"), 1, "colon")
        self.assert_refused(self.attempt(moved, "cc", "a.c"), 1, "colon")
