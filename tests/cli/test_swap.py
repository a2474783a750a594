"""`heddle run` replaces the runtime however a program finds it, and breaks no program."""

from support import COMPILERS, HEDDLE, LIBRARIES, ON_HEDDLE, CommandTest

RUNTIME_NAMES = ("libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so")
JEMALLOC = "libjemalloc.so.2"


class Swap(CommandTest):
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
        for name in ("libompd.so", "libgomp-plugin-nvptx.so.1", "libomptarget.so"):
            with self.subTest(name):
                library = self.build(name, "report.c", "-fopenmp")
                self.assertIn(name, self.on_heddle(load, library))

    def test_children_and_scripts(self) -> None:
        self.build_report()
        script = self.write_script("script", "#!/bin/sh\ncd / && sh -c '\"$0\"' $OLDPWD/report\n")
        self.assertEqual(self.on_heddle(script), ON_HEDDLE)
        self.assertEqual(self.on_heddle(self.write_script("bare", "./report\n")), ON_HEDDLE)

    def test_program_with_spaces_and_colons_in_its_path(self) -> None:
        program = self.build("a b:c/my report", "report.c", "-fopenmp")
        self.assertEqual(self.on_heddle(program), ON_HEDDLE)

    def test_program_that_itself_needs_a_hashed_runtime(self) -> None:
        runtime = self.decoy("libs/libgomp-a34b3233.so.1")
        library = self.report_using("libreport.so", runtime)
        for binding in ("now", "lazy"):
            with self.subTest(binding):
                flags = [
                    "-Wl,--no-as-needed",
                    str(runtime),
                    f"-Wl,-rpath,{runtime.parent},-z,{binding}",
                ]
                report = self.on_heddle(self.build_report(*flags))
                self.assertRegex(report, "^2 threads on .*libomp-heddle.so")
                load = self.build("load", "load.c", *flags, library)
                self.assertRegex(self.on_heddle(load, library, LD_BIND_NOW="1"), "^2 threads")

    def test_displaced_runtime_does_not_start(self) -> None:
        libgomp = self.output("gcc", "-print-file-name=libgomp.so.1").strip()
        command = ["sh", "-c", f'LD_PRELOAD="{libgomp}:$LD_PRELOAD" "$0"', str(self.build_report())]
        result = self.attempt(HEDDLE, "run", *command, OMP_DISPLAY_ENV="verbose")
        self.assertEqual(result.stderr.count("ENVIRONMENT BEGIN"), 1)
        self.assertIn("HEDDLE_VERSION", result.stderr)

    def test_hashed_runtime_behind_other_libraries_that_are_found_by_name(self) -> None:
        inner = self.report_using("libs/libinner.so", self.decoy("libs/libgomp-0a.so.1"))
        needs = ["-Wl,--no-as-needed", f"-L{inner.parent}", "-linner", "-Wl,-rpath,$ORIGIN/../libs"]
        self.build("package/libouter.so", "dynamic_tls.c", *needs)
        load = self.build("load", "load.c", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/package")
        self.assertEqual(self.on_heddle(load, "libouter.so", DEEPBIND="1"), ON_HEDDLE)

    def test_damaged_library_gets_the_loaders_own_message(self) -> None:
        whole = self.build("plugin.so", "report.c", "-fopenmp").read_bytes()
        load = self.build("load", "load.c")
        for length in (0, 20, 100):
            (self.folder / "plugin.so").write_bytes(whole[:length])
            result = self.attempt(HEDDLE, "run", load, "./plugin.so")
            self.assertEqual(result.stderr, self.attempt(load, "./plugin.so").stderr)

    def test_runtime_of_another_vendor_keeps_its_callers(self) -> None:
        rival = self.build("nv/libnvomp.so", "decoy.c", "-Wl,-soname,libnvomp.so")
        self.assertRegex(self.on_heddle(self.report_using("report", rival)), "^1 threads")
        plugin, load = self.report_using("plugin.so", rival), self.build("load", "load.c")
        self.assertRegex(self.on_heddle(load, plugin), "^1 threads")

    def test_only_a_runtime_that_was_asked_for_counts_as_loaded(self) -> None:
        self.assertEqual(self.on_heddle(self.build("probe", "probe.c"), *RUNTIME_NAMES), "")
        probe = self.build("probe", "probe.c", "-Wl,--no-as-needed", "-lgomp")
        self.assertEqual(self.on_heddle(probe, *RUNTIME_NAMES), "libgomp.so.1\n")

    def test_tool_that_comes_with_a_plugin_or_is_listed(self) -> None:
        load, tool = self.build("load", "load.c"), self.build("tool.so", "tool.c")
        plugin = self.build("plugin.so", "report.c", "-fopenmp")
        self.assertEqual(self.on_heddle(load, tool, plugin), "tool\n" + ON_HEDDLE)
        self.assertEqual(
            self.on_heddle(load, plugin, OMP_TOOL_LIBRARIES=tool), "tool\n" + ON_HEDDLE
        )
        self.assertNotIn(
            "tool.so", self.on_heddle("cat", "/proc/self/maps", OMP_TOOL_LIBRARIES=tool)
        )

    def test_child_that_sets_its_own_preload_or_library_path(self) -> None:
        for variable in ("LD_PRELOAD=", "LD_LIBRARY_PATH=/"):
            self.assertEqual(self.on_heddle("env", variable, self.build_report()), ON_HEDDLE)

    def test_musl_child_starts(self) -> None:
        self.require("musl-gcc")
        plugin = self.build("libtls.so", "dynamic_tls.c", compiler="musl-gcc")
        runtime = self.build("libgomp.so.1", "decoy.c", compiler="musl-gcc")
        flags = ["-Wl,--no-as-needed,-rpath,$ORIGIN", f"-l:{runtime.name}", "-L."]
        load = self.build("load", "load.c", "-DRTLD_DEEPBIND=0", *flags, compiler="musl-gcc")
        self.assertEqual(self.on_heddle("env", load, plugin), "")

    def test_jemalloc_linked_or_preloaded(self) -> None:
        if self.attempt("true", LD_PRELOAD=JEMALLOC).stderr:
            self.skipTest("jemalloc is not installed")
        self.assertEqual(self.on_heddle(self.build_report(), LD_PRELOAD=JEMALLOC), ON_HEDDLE)
        program = self.build_report("-Wl,--no-as-needed", f"-l:{JEMALLOC}")
        self.assertEqual(self.on_heddle(program), ON_HEDDLE)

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

    def test_threadprivate_array_of_a_library(self) -> None:
        for compiler in COMPILERS:
            with self.subTest(compiler):
                source = "threadprivate.c"
                library = self.build("lib.so", source, "-fopenmp", "-DLIBRARY", compiler=compiler)
                program = self.build("program", source, "-fopenmp", library, compiler=compiler)
                self.assertEqual(self.on_heddle(program), "")

    def test_threadprivate_fortran_module_of_a_library_also_when_profiled(self) -> None:
        self.require("gfortran")
        source, flags = "threadprivate.F90", ["-g", "-fopenmp"]
        library = self.build("lib.so", source, *flags, "-DLIBRARY", compiler="gfortran")
        program = self.build("program", source, *flags, library, compiler="gfortran")
        self.assertEqual(self.on_heddle(program), "2000\n")
        result = self.attempt(HEDDLE, "profile", program)
        self.assertEqual(result.stdout, "2000\n")
        self.assertIn(source, result.stderr)

    def test_allocator_with_a_thread_local_variable(self) -> None:
        allocator = self.build("liballocator.so", "allocator.c")
        program = self.build_report("-Wl,--no-as-needed", allocator)
        self.assertEqual(self.on_heddle(program), ON_HEDDLE)

    def test_plugin_that_is_bound_deeply_shares_the_programs_allocator(self) -> None:
        if self.attempt("true", LD_PRELOAD=JEMALLOC).stderr:
            self.skipTest("jemalloc is not installed")
        plugin = self.build("plugin.so", "threadprivate.c", "-fopenmp", "-Dmain=report", "-DBOTH")
        variables = {"LD_PRELOAD": JEMALLOC, "DEEPBIND": "1", "OMP_PLACES": "cores"}
        load = self.build("load", "load.c")
        self.assertEqual(self.output(load, plugin, LD_LIBRARY_PATH=LIBRARIES, **variables), "")
