"""What `heddle cc --gpu` refuses, and the images that it makes."""

import re
import unittest
from pathlib import Path

from support import HEDDLE, LIBRARIES, PROJECT, CommandTest, Result

SAXPY = PROJECT / "examples/saxpy.c"


@unittest.skipUnless((LIBRARIES / "gpu.cfg").exists(), "this build has no GPU support")
class GpuBuild(CommandTest):
    def compile(self, name: str, text: str, *flags: str) -> Result:
        (self.folder / name).write_text(text)
        command = "c++" if name.endswith(".cpp") else "cc"
        return self.attempt(HEDDLE, command, "--gpu", name, *flags)

    def image(self, program: str = "a.out") -> str:
        return Path(self.folder, program).read_bytes().decode("latin-1")

    def assert_error(self, result: Result, place: str, words: str) -> None:
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stderr, rf"{place}:\d+: error: .*{re.escape(words)}")

    def test_undefined_device_function_is_named_with_its_line(self) -> None:
        text = "int missing(int);\nint main(int n, char **) {\n#pragma omp target map(n)\n"
        text += "n = missing(n);\nreturn n; }\n"
        self.assert_error(self.compile("a.cpp", text), "a.cpp:4", "'missing(int)' is not defined")

    def test_long_double_in_an_inline_function_is_refused_at_its_line(self) -> None:
        text = "template <class T> T third(T x) { return x / 3; }\n"
        text += "int main(int n, char **) {\n#pragma omp target map(n)\n"
        text += "n = third<long double>(n);\nreturn n; }\n"
        self.assert_error(self.compile("a.cpp", text, "-O2"), "a.cpp:[14]", "long double")

    def test_forms_that_cannot_be_mended_are_refused_with_one_that_works(self) -> None:
        text = """#include <omp.h>
void f(int *p, int x, omp_allocator_handle_t own) {
#pragma omp target nowait in_reduction(+ : p[0 : 2])
p[0]++;
[[omp::directive(target parallel for lastprivate(x))]]
for (int i = 0; i < 9; i++) x = i;
const omp_alloctrait_t traits[1] = {{omp_atk_alignment, 64}};
#pragma omp target uses_allocators(own(traits))
x++;
}
"""
        result = self.compile("a.c", text, "-c", "-std=c23")
        self.assert_error(result, "a.c:3", "name a scalar or a whole array")
        self.assert_error(result, "a.c:5", "on a line of its own")
        self.assert_error(result, "a.c:8", "call omp_init_allocator")

    def test_default_image_runs_on_volta(self) -> None:
        self.output(HEDDLE, "cc", "--gpu", "-O2", SAXPY)
        said = self.output(HEDDLE, "run", "--virtual-gpu", "--arch", "sm_70", "./a.out")
        self.assertIn("on the device", said)

    def test_each_way_to_name_an_architecture_is_obeyed(self) -> None:
        for flags, targets in [
            ("--offload-arch=sm_100,sm_120", ["8.6 sm_100", "8.7 sm_120"]),
            ("-fopenmp-targets=nvptx64 -Xopenmp-target -march=sm_80", ["8.0 sm_80"]),
        ]:
            self.output(HEDDLE, "cc", "--gpu", "-O2", *flags.split(), SAXPY)
            found = re.findall(r"\.version (\S+)\n\.target (\w+)", self.image())
            self.assertEqual(sorted(" ".join(pair) for pair in found), targets)

    def test_native_architecture_is_the_drivers(self) -> None:
        on_gpu = (HEDDLE, "run", "--virtual-gpu", "--arch", "sm_120", "--")
        self.output(*on_gpu, HEDDLE, "cc", "--gpu", "-O2", "--offload-arch=native", SAXPY)
        self.assertIn(".target sm_120", self.image())
        self.assertIn("on the device", self.output(*on_gpu, "./a.out"))

    def test_gpu_before_volta_is_refused(self) -> None:
        result = self.attempt(HEDDLE, "cc", "--gpu", "--offload-arch=sm_60", SAXPY)
        self.assertIn("needs sm_70 (Volta) or later", result.stderr)

    def test_unoptimized_kernels_call_nothing_indirectly_and_atomics_release(self) -> None:
        text = """int main(int n, char **argv) {
#pragma omp target teams distribute reduction(+ : n)
for (int i = 0; i < 9; i++) {
#pragma omp parallel for
for (int j = 0; j < 9; j++) {
#pragma omp atomic update release
n += 12345;
}}}
"""
        self.assertEqual(self.compile("a.c", text).stderr, "")
        self.assertNotIn(".callprototype", self.image())
        self.assertRegex(self.image(), r"(fence|membar)\.[^;]*;\s*atom\.[^;]*12345;")

    def test_stack_and_heap_follow_from_the_kernels(self) -> None:
        text = """static int deep(volatile int *above, int n) {
    volatile int frame[3000];
    frame[n] = *above + 1;
    return n ? deep(frame + n, n - 1) + frame[n] : 0;
}
int main(int n, char **argv) {
#pragma omp target map(n)
n = deep(&(int){0}, n + 4);
return n != 15; }
"""
        self.assertEqual(self.compile("a.c", text, "-O2").stderr, "")
        self.output(HEDDLE, "run", "--virtual-gpu", "./a.out", OMP_TARGET_OFFLOAD="mandatory")
