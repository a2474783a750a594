"""`heddle run` replaces the runtime however a program finds it, and breaks no program."""

from pathlib import Path

from support import COMPILERS, HEDDLE, LIBRARIES, ON_HEDDLE, PROGRAMS, CommandTest

RUNTIME_NAMES = ("libgomp.so.1", "libgomp.so", "libomp.so.5", "libomp.so", "libiomp5.so")
JEMALLOC = "libjemalloc.so.2"


class Swap(CommandTest):
    def decoy(self, name: str, soname: str = "") -> Path:
        versions = f"-Wl,--version-script={PROGRAMS / 'decoy.map'}"
        return self.build(name, "decoy.c", versions, f"-Wl,-soname,{soname or Path(name).name}")

    def report_using(self, name: str, runtime: Path) -> Path:
        """report.c, which finds `runtime` through RPATH, as the files of conda and wheels do."""
        rpath = f"-Wl,--disable-new-dtags,-rpath,{runtime.parent}"
        return self.build(name, "report.c", "-fopenmp", "-Wl,--as-needed", runtime, rpath)

    def test_programs_of_both_compilers(self) -> None:
        for compiler in COMPILERS:
            with self.subTest(compiler):
                program = self.build_report(compiler=compiler)
                self.assertNotEqual(self.output(program), ON_HEDDLE)
                self.assertEqual(self.on_heddle(program), ON_HEDDLE)
                self.assertEqual(self.output(program, LD_LIBRARY_PATH=LIBRARIES), ON_HEDDLE)

    def test_runtime_found_through_rpath(self) -> None:
        for name in RUNTIME_NAMES:
            with self.subTest(name):
                program = self.report_using("report", self.decoy(f"{name}.d/{name}"))
                self.assertEqual(self.output(program), f"1 threads on {name}\n")
                self.assertEqual(self.on_heddle(program), ON_HEDDLE)

    def test_any_number_of_wheels_with_a_hashed_runtime_each(self) -> None:
        names = ["libgomp-a34b3233.so.1", "libgomp-a34b3233.so.1.0.0", "libomp-0c1f-77ab.so"]
        names += ["libiomp5-1f2e.so", "libgomp.so.1", "libgomp.so"]
        plugins = [
            self.report_using(f"{number}/plugin.so", self.decoy(f"{number}/{name}"))
            for number, name in enumerate(names)
        ]
        load = self.build("load", "load.c")
        self.assertEqual(self.on_heddle(load, *plugins), ON_HEDDLE * len(names))

    def test_runtime_needed_by_its_path(self) -> None:
        runtime = self.decoy("store/libgomp.so.1", soname=str(self.folder / "store/libgomp.so.1"))
        by_path = self.report_using("by_path.so", runtime)
        by_name = self.build("by_name.so", "report.c", "-fopenmp")
        load = self.build("load", "load.c")
        self.assertEqual(self.on_heddle(load, by_name, by_path), ON_HEDDLE * 2)

    def test_dlopen_by_path_and_preloading(self) -> None:
        runtimes = [self.decoy(name) for name in ("a/libgomp.so.1", "b/libgomp.so.1", "libomp.so")]
        plugin = self.build("plugin.so", "report.c", "-fopenmp")
        load = self.build("load", "load.c")
        self.assertEqual(self.on_heddle(load, *runtimes, plugin), ON_HEDDLE)
        self.assertEqual(self.on_heddle(load, plugin, LD_PRELOAD=runtimes[0]), ON_HEDDLE)

    def test_libraries_with_similar_names_are_left_alone(self) -> None:
        load = self.build("load", "load.c")
        for name in ("libompd.so", "libgomp-plugin-nvptx.so.1", "libomptarget.rtl.cuda.so"):
            with self.subTest(name):
                library = self.build(name, "report.c", "-fopenmp")
                self.assertIn(name, self.on_heddle(load, library))

    def test_offload_library_of_any_llvm_version(self) -> None:
        plugin = self.build("plugin.so", "report.c", "-fopenmp")
        load = self.build("load", "load.c")
        report = self.on_heddle(load, "libomptarget.so.22.1", "libomptarget.so.19.1", plugin)
        self.assertCountEqual(report.split()[3:], ["libomptarget.so", "libomp-heddle.so"])

    def test_children_and_scripts(self) -> None:
        self.build_report()
        script = self.write_script("script", "#!/bin/sh\ncd / && sh -c '\"$0\"' $OLDPWD/report\n")
        self.assertEqual(self.on_heddle(script), ON_HEDDLE)
        self.assertEqual(self.on_heddle(self.write_script("bare", "./report\n")), ON_HEDDLE)

    def test_program_with_spaces_and_colons_in_its_path(self) -> None:
        program = self.build("a b:c/my report", "report.c", "-fopenmp")
        self.assertEqual(self.on_heddle(program), ON_HEDDLE)

    def test_users_audit_module_sees_the_original_names(self) -> None:
        auditor = self.build("auditor.so", "auditor.c")
        result = self.attempt(HEDDLE, "run", "--", self.build_report(), LD_AUDIT=auditor)
        self.assertEqual((result.stdout, result.stderr), (ON_HEDDLE, "asked for libgomp.so.1\n"))

    def test_jemalloc_linked_or_preloaded(self) -> None:
        if self.attempt("true", LD_PRELOAD=JEMALLOC).stderr:
            self.skipTest("jemalloc is not installed")
        self.assertEqual(self.on_heddle(self.build_report(), LD_PRELOAD=JEMALLOC), ON_HEDDLE)
        program = self.build_report("-Wl,--no-as-needed", f"-l:{JEMALLOC}")
        self.assertEqual(self.on_heddle(program), ON_HEDDLE)
        self.assertEqual(self.on_heddle("env", "-u", "GLIBC_TUNABLES", program), ON_HEDDLE)

    def test_sanitizer_builds_also_as_children(self) -> None:
        # ThreadSanitizer cannot see the ordering inside a runtime that it did not instrument.
        options = {"TSAN_OPTIONS": "report_bugs=0"}
        for compiler in COMPILERS:
            for sanitizer in ("address,undefined", "leak", "thread"):
                with self.subTest(compiler=compiler, sanitizer=sanitizer):
                    program = self.build_report(f"-fsanitize={sanitizer}", compiler=compiler)
                    if self.attempt(program, **options).returncode:
                        self.skipTest("this sanitizer does not run here, with or without Heddle")
                    self.assertEqual(self.on_heddle(program, **options), ON_HEDDLE)
                    self.assertEqual(self.on_heddle("env", program, **options), ON_HEDDLE)

    def test_sanitizer_build_whose_library_has_thread_local_variables(self) -> None:
        library = self.build("libtls.so", "dynamic_tls.c")
        program = self.build("program", "thread_locals.c", library, "-fsanitize=address")
        if self.attempt(program).returncode:
            self.skipTest("AddressSanitizer does not run here, with or without Heddle")
        self.assertEqual(self.on_heddle(program, ASAN_OPTIONS="detect_leaks=1"), "")

    def test_libraries_with_much_static_tls(self) -> None:
        libraries = [self.build(f"libtls{number}.so", "static_tls.c") for number in range(2)]
        program = self.build_report("-Wl,--no-as-needed", *libraries)
        self.assertEqual(self.on_heddle(program), ON_HEDDLE)

    def test_making_room_for_static_tls_changes_nothing_else(self) -> None:
        library = self.build("libtls.so", "static_tls.c")
        script = self.write_script("script", '#!/bin/sh\necho "$0" "$@" "$GLIBC_TUNABLES"\n')
        preloaded = self.on_heddle("env", f"LD_PRELOAD={library}", script, "an argument")
        self.assertEqual(preloaded, self.on_heddle(script, "an argument"))

    def test_late_library_with_much_static_tls_does_not_restart_the_program(self) -> None:
        plugin = self.build("plugin.so", "report.c", "-fopenmp")
        library = self.build("libtls.so", "static_tls.c")
        result = self.attempt(HEDDLE, "run", self.build("load", "load.c"), plugin, library)
        self.assertEqual((result.returncode, result.stdout), (1, ON_HEDDLE))
        self.assertIn("static TLS", result.stderr)
