"""`import heddle` puts later libraries and child processes on Heddle, and harms no earlier one."""

import re
import sys
import textwrap

from support import BUILD_TREE, COMPILERS, HEDDLE, LIBRARIES, ON_HEDDLE, CommandTest, Result, Word

PACKAGE = BUILD_TREE / "share/heddle/python"
CORE = LIBRARIES / "libomp-heddle.so"


class PythonTest(CommandTest):
    def script(self, text: str) -> list[Word]:
        return [sys.executable, "-B", "-u", self.write_script("script.py", textwrap.dedent(text))]

    def python(self, text: str, *launcher: Word) -> str:
        return self.output(*launcher, *self.script(text), PYTHONPATH=PACKAGE)

    def attempt_python(self, text: str) -> Result:
        return self.attempt(*self.script(text), PYTHONPATH=PACKAGE)


class Importing(PythonTest):
    def test_libraries_of_both_compilers_and_of_wheels(self) -> None:
        for compiler in COMPILERS:
            self.build(f"{compiler}.so", "report.c", "-fopenmp", compiler=compiler)
        self.report_using("wheel.so", self.decoy("libs/libgomp-a34b3233.so.1"))
        text = f"""
            import heddle, ctypes
            for name in {(*COMPILERS, "wheel")}:
                ctypes.CDLL(f"./{{name}}.so").report()
        """
        self.assertEqual(self.python(text), ON_HEDDLE * 3)
        self.assertEqual(self.python(text, HEDDLE, "run"), ON_HEDDLE * 3)

    def test_extension_module_with_a_runtime_of_its_own(self) -> None:
        # The module cannot start, but by then it has been loaded with all that it needs.
        self.report_using("extension.so", self.decoy("libs/libgomp-0c1f.so.1"))
        text = """
            import heddle, ctypes
            try:
                import extension
            except ImportError:
                ctypes.CDLL("./extension.so").report()
        """
        self.assertEqual(self.python(text), ON_HEDDLE)

    def test_library_that_c_code_opens_and_whose_runtime_a_wheel_bundles(self) -> None:
        self.report_using("wheel.so", self.decoy("wheel.libs/libgomp-77ab.so.1"))
        text = """
            import heddle, ctypes, _ctypes
            ctypes.CDLL("", handle=_ctypes.dlopen("./wheel.so")).report()
        """
        self.assertEqual(self.python(text), ON_HEDDLE)

    def test_children_however_they_are_started(self) -> None:
        self.report_using("wheel.so", self.decoy("libs/libgomp-a34b3233.so.1"))
        self.build_report()
        self.write_script(
            "work.py",
            "import ctypes\ndef run():\n"
            "    ctypes.CDLL('./wheel.so').report(); ctypes.CDLL(None).fflush(None)\n",
        )
        text = """
            if __name__ == "__main__":
                import heddle, multiprocessing, os, work
                os.system("./report")
                for method in ("fork", "spawn", "forkserver"):
                    child = multiprocessing.get_context(method).Process(target=work.run)
                    child.start()
                    child.join()
        """
        self.assertEqual(self.python(text), ON_HEDDLE * 4)

    def test_earlier_library_keeps_its_runtime_with_one_warning(self) -> None:
        runtime = self.decoy("libs/libgomp-a34b3233.so.1")
        early = self.report_using("early.so", runtime)
        late = self.build("late.so", "report.c", "-fopenmp")
        result = self.attempt_python(f"""
            import ctypes
            early = ctypes.CDLL("./early.so")
            import heddle
            early.report()
            ctypes.CDLL("./late.so").report()
            assert heddle.info().libraries == {{"{early}": "{runtime}", "{late}": "{CORE}"}}
            assert "On Heddle:\\n  {late}" in str(heddle.info())
        """)
        self.assertEqual(re.findall(r"(\d) threads", result.stdout), ["1", "2"])
        self.assertEqual((result.returncode, result.stderr.count("Warning")), (0, 1), result.stderr)
        self.assertIn(f"script.py:4: RuntimeLoadedWarning: {early} loaded libgomp-", result.stderr)

    def test_package_without_its_libraries_warns_and_changes_nothing(self) -> None:
        self.output("cp", "-r", PACKAGE / "heddle", ".")
        result = self.attempt_python("import heddle, os; print(os.environ.get('LD_PRELOAD'))")
        self.assertEqual((result.returncode, result.stdout), (0, "None\n"))
        self.assertIn("Heddle cannot serve this process", result.stderr)

    def test_module_is_the_command(self) -> None:
        command: list[Word] = [sys.executable, "-B", "-m", "heddle", "run"]
        for probe in (["printenv", "LD_PRELOAD"], ["grep", "^SigIgn", "/proc/self/status"]):
            self.assertEqual(
                self.output(*command, *probe, PYTHONPATH=PACKAGE), self.on_heddle(*probe)
            )


class Profiling(PythonTest):
    def test_each_block_gets_a_report_of_its_own(self) -> None:
        self.build("first.so", "report.c", "-g", "-fopenmp")
        self.build("second.so", "threadprivate.c", "-g", "-fopenmp", "-DBOTH")
        self.python("""
            import heddle, ctypes
            first, second = ctypes.CDLL("./first.so"), ctypes.CDLL("./second.so")
            first.report()
            with heddle.profile() as one:
                first.report()
            try:
                with heddle.profile() as two:
                    second.main()
                    with heddle.profile():
                        pass
            except RuntimeError as error:
                assert "being profiled already" in str(error)
            assert "report.c" in str(one) and "threadprivate.c" not in one.text, one
            assert "threadprivate.c" in two.text and "report.c" not in two.text, two
            assert "report.c" in one.html and one._repr_html_().count("<") == 2
        """)
