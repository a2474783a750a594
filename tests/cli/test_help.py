"""--help, the man page and bash completion agree with each other."""

import re

from support import BUILD_TREE, HEDDLE, PROJECT, CommandTest


class Help(CommandTest):
    def subcommands(self) -> list[str]:
        names = re.findall(r"^  ([a-z+]+)  ", self.output(HEDDLE, "--help"), re.MULTILINE)
        self.assertIn("run", names)
        return names

    def completions(self, *words: str) -> list[str]:
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _heddle "$1"; '
        script += 'echo "${COMPREPLY[@]}"'
        completion = BUILD_TREE / "share/bash-completion/completions/heddle"
        return self.output("bash", "-c", script, completion, HEDDLE, *words).split()

    def test_version_is_the_projects(self) -> None:
        [version] = re.findall(r"Heddle VERSION (\S+)", (PROJECT / "CMakeLists.txt").read_text())
        self.assertEqual(self.output(HEDDLE, "--version"), f"heddle {version}\n")

    def test_no_arguments_show_the_overview_and_fail(self) -> None:
        result = self.attempt(HEDDLE)
        self.assertEqual((result.returncode, result.stderr), (2, self.output(HEDDLE, "--help")))

    def test_output_that_cannot_be_written_is_a_failure(self) -> None:
        result = self.attempt("sh", "-c", '"$0" --help >/dev/full', HEDDLE)
        self.assert_refused(result, 1, "No space left")

    def test_every_subcommand_has_help_with_examples(self) -> None:
        for name in self.subcommands():
            with self.subTest(name):
                text = self.output(HEDDLE, name, "--help")
                self.assertIn(f"heddle {name}", text.partition("Examples:")[2])
                self.assertEqual(self.output(HEDDLE, "help", name), text)

    def test_man_page_and_completion_have_every_option(self) -> None:
        page = (BUILD_TREE / "share/man/man1/heddle.1").read_text().replace("\\-", "-")
        for name in self.subcommands():
            with self.subTest(name):
                [section] = [part for part in page.split(".SS") if name_heads(name, part)]
                text = self.output(HEDDLE, name, "--help")
                for option in re.findall(r"^ +(?:-\w, )?(-[\w-]+)", text, re.MULTILINE):
                    self.assertIn(option, self.completions(name, "-"))
                    self.assertIn(option, section + " --help")

    def test_completion_of_subcommands_and_programs(self) -> None:
        self.assertCountEqual(self.completions(""), [*self.subcommands(), "--help", "--version"])
        self.assertEqual(self.completions("run", "--seed", "1", "--vir"), ["--virtual-gpu"])
        self.assertIn("printenv", self.completions("run", "--seed", "1", "--", "printe"))
        self.assertEqual(self.completions("run", "--seed", "printe"), [])
        self.assertEqual(self.completions("run", "printenv", "--ch"), [])


def name_heads(name: str, section: str) -> bool:
    return name in section.splitlines()[0].replace(",", "").split()
