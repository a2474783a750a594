"""The examples build and give their results."""

from support import BUILD_TREE, PROJECT, CommandTest


class Examples(CommandTest):
    def test_demo_gets_the_same_result_from_both_runtimes(self) -> None:
        (self.folder / "bin").symlink_to(BUILD_TREE / "bin")
        said = self.output(PROJECT / "examples/demo", self.folder, OMP_NUM_THREADS="1")
        self.assertIn("The results agree.", said)

    def test_cmake_project_finds_heddle_in_the_build_tree(self) -> None:
        self.output("cmake", PROJECT / "examples/cmake", f"-DCMAKE_PREFIX_PATH={BUILD_TREE}")
        self.output("cmake", "--build", ".")
        results = [self.output("./heat", OMP_NUM_THREADS=n).splitlines()[0] for n in ("1", "2")]
        self.assertEqual(results[0], results[1])
