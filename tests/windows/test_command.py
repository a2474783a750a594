"""heddle.exe, the ways of putting a program on Heddle, and the tools."""

import json
import re
import subprocess
from pathlib import Path

from wine_support import (
    BIN,
    HEDDLE,
    PROGRAMS,
    InFolder,
    gcc_runtime,
    output_of,
    windows_path,
    wine,
)

WHICH = PROGRAMS / "which.exe"
ON_HEDDLE, ON_ITS_OWN = r"\Aworker 'heddle", r"\Aworker ''"


class Switching(InFolder):
    def with_own_runtime(self) -> Path:
        return self.folder_with(WHICH, *gcc_runtime())

    def test_the_dlls_need_only_those_of_the_system(self) -> None:
        for file in [*BIN.glob("*.dll"), HEDDLE]:
            listing = output_of("llvm-readobj-19", "--coff-imports", file)
            for name in re.findall(r"Name: (\S+)", listing):
                self.assertRegex(name, r"(?i)^(kernel32|msvcrt|ntdll|api-ms-win-core-.*)\.dll$")
            # Blocks from the C library's heap must not mix with those of os/windows/heap.c.
            self.assertNotRegex(listing, r"Symbol: _?(malloc|calloc|realloc|free|strdup|wcsdup) ")

    def test_dlls_beside_a_program_serve_it(self) -> None:
        folder = self.folder_with(WHICH, BIN / "libgomp-1.dll", BIN / "libomp-heddle.dll")
        self.assert_output(wine("which.exe", cwd=folder), ON_HEDDLE)

    def test_run_takes_over_a_program_that_has_its_runtime_beside_it(self) -> None:
        folder = self.with_own_runtime()
        self.assert_output(wine("which.exe", cwd=folder), ON_ITS_OWN)
        self.assert_output(wine(HEDDLE, "run", "which", cwd=folder), ON_HEDDLE)

    def test_run_serves_a_program_whose_runtime_is_missing(self) -> None:
        self.assert_output(wine(HEDDLE, "run", "which", cwd=self.folder_with(WHICH)), ON_HEDDLE)

    def test_run_takes_over_a_runtime_that_a_wheel_has_renamed(self) -> None:
        folder = self.with_own_runtime()
        (folder / "libgomp-1.dll").rename(folder / "libgomp-f.dll")
        program = WHICH.read_bytes().replace(b"libgomp-1.dll", b"LIBGOMP-f.dll")
        (folder / "which.exe").write_bytes(program)
        self.assert_output(wine(HEDDLE, "run", "which", cwd=folder), ON_HEDDLE)

    def test_a_program_stays_on_a_runtime_that_has_more_than_heddle(self) -> None:
        folder = self.with_own_runtime()
        program = WHICH.read_bytes().replace(b"omp_get_place_num\0", b"omp_get_place_nul\0")
        (folder / "which.exe").write_bytes(program)
        runtime = folder / "libgomp-1.dll"
        runtime.write_bytes(runtime.read_bytes().replace(b"t_place_num\0", b"t_place_nul\0"))
        result = wine(HEDDLE, "run", "which", cwd=folder)
        self.assertRegex(result.stdout, ON_ITS_OWN)
        self.assertRegex(result.stderr, "which.exe stays on libgomp-1.dll, .* omp_get_place_nul\n")

    def test_run_follows_the_programs_that_are_started(self) -> None:
        result = wine(HEDDLE, "run", "cmd", "/c", "cmd /c which 3", cwd=self.with_own_runtime())
        self.assert_output(result, ON_HEDDLE, 3)

    def test_arguments_and_the_status_pass_through(self) -> None:
        words = ["two words", "", 'a "quote"', "--check", "back\\"]
        result = wine(HEDDLE, "run", "--check", "--", "which", "42", *words)
        self.assert_output(result, re.escape("".join(f" [{word}]" for word in words)) + "\n", 42)

    def test_heddle_works_from_any_folder(self) -> None:
        home = self.folder_with(*BIN.iterdir(), name="Ünï cödé 漢字")
        result = wine(home / "heddle.exe", "run", "which", cwd=self.with_own_runtime())
        self.assert_output(result, ON_HEDDLE)

    def test_a_program_that_imports_by_number_gets_the_right_routines(self) -> None:
        folder = self.folder_with(BIN / "libiomp5md.dll", BIN / "libomp-heddle.dll")
        (folder / "old.def").write_text(
            "LIBRARY libiomp5md.dll\nEXPORTS\nset @717 NONAME\nget @703 NONAME\n"
        )
        (folder / "old.c").write_text("int set(int), get(); int main() { set(7); return get(); }")
        for command in (
            "x86_64-w64-mingw32-dlltool -d old.def -l old.a",
            "x86_64-w64-mingw32-gcc-posix old.c old.a -o old.exe",
        ):
            subprocess.run(command.split(), cwd=folder, check=True)
        self.assert_output(wine("old.exe", cwd=folder), r"\A\Z", 7)
        self.assert_output(wine(HEDDLE, "run", "old", cwd=folder), r"\A\Z", 7)

    def test_a_missing_program_is_named(self) -> None:
        result = wine(HEDDLE, "run", "no such program")
        self.assertRegex(result.stderr, r"\Aheddle: cannot run 'no such program': .*\n\Z")
        self.assertEqual(result.returncode, 127)


class Command(InFolder):
    def test_env_reads_names_in_any_case(self) -> None:
        result = wine(HEDDLE, "env", omp_num_threads="5", OMP_NUM_THREAD="4")
        self.assert_output(result, r"(?s)nearest is OMP_NUM_THREADS.*\n  OMP_NUM_THREADS +5\n")

    def test_topo_shows_this_machine_and_described_ones(self) -> None:
        self.assert_output(wine(HEDDLE, "topo"), r"\d+ cores?")
        folder = self.folder_with()
        machine = "package:2 core:48 pu:1"
        result = wine(
            HEDDLE, "topo", "--json", "--svg", "漢.svg", cwd=folder, HWLOC_SYNTHETIC=machine
        )
        self.assertEqual(len(json.loads(result.stdout)["cpus"]), 96)
        self.assertIn("<svg", (folder / "漢.svg").read_text())

    def test_threads_are_bound_to_places(self) -> None:
        result = wine("which.exe", OMP_PLACES="threads", OMP_DISPLAY_AFFINITY="true")
        self.assertRegex(result.stdout, "place 0")
        self.assertRegex(result.stderr, r"\A(.* affinity \d+\n){2}\Z")

    def test_what_stays_on_linux_says_so(self) -> None:
        for words in (["profile", "which"], ["cc", "a.c"], ["run", "--virtual-gpu", "which"]):
            result = wine(HEDDLE, *words)
            self.assertRegex(result.stderr, r"\Aheddle: error: .* runs only on Linux\n\Z")
            self.assertEqual(result.returncode, 1)
        result = wine("which.exe", HEDDLE_PROFILE="recording", HEDDLE_FOLD="always")
        self.assertRegex(result.stderr, r"\A(heddle: warning: .* runs only on Linux\n){2}\Z")

    def test_a_tool_hears_of_the_whole_life_of_each_thread(self) -> None:
        result = wine("which.exe", OMP_TOOL_LIBRARIES=f"none;{windows_path(PROGRAMS / 'tool.dll')}")
        self.assert_output(
            result, r"(?s)\Astart.*\+initial .*\+worker .*-worker .*-initial finalize"
        )
