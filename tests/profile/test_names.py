"""Regions have names that people can read, and a helper's regions are named by its callers."""

import shutil

from profiles import ProfileTest, Report, compiled, driver, place
from support import COMPILERS

NAMES = {
    "tree::Builder::build > common::parallel_for",
    "tree::Builder::evaluate > common::parallel_for",
    "tree::Builder::operator<",
    "tree::twice #1",
    "tree::twice #2",
    "tree::vast",
}


def regions(report: Report) -> dict[str, int]:
    return {row.location: row.calls for row in report.rows if "parallel" in row.construct}


class Names(ProfileTest):
    def profile_names(self, compiler: str, *flags: str, option: str = "--") -> Report:
        self.require(compiler)
        shutil.copy(
            compiled(compiler, "-shared", "-fPIC", *flags, "names.cpp"), self.folder / "a.so"
        )
        return self.profile(option, driver(), "open", "./a.so")

    def test_cxx_names_lose_their_templates_parameters_and_suffixes(self) -> None:
        for compiler in ("g++", "clang++-19"):
            report = self.profile_names(compiler)
            self.assertEqual(set(regions(report)), NAMES, report.text)
            self.assertIn("\n[a.so]\n", report.text)

    def test_lines_of_a_template_are_told_apart_by_its_lambdas(self) -> None:
        found = regions(self.profile_names("g++", "-g"))
        self.assertIn(f"tree::Builder::build > {place('names.cpp', 'helper')}", found)
        self.assertIn(f"tree::Builder::evaluate > {place('names.cpp', 'helper')}", found)

    def test_whole_names_are_listed_on_request(self) -> None:
        text = self.profile_names("g++", option="--full-names").text
        self.assertRegex(
            text,
            r"\ntree::Builder::operator<: tree::Builder<std::tuple<float, char> >::operator<\("
            r".*\) const\._omp_fn\.0 at a\.so\+0x\w+\n",
        )
        self.assertRegex(text, r"\ntree::vast: .{1100}")

    def test_name_without_scopes_is_cut_to_fit(self) -> None:
        name = "größe_" * 40 + "end"
        source = f"int n; void {name}(void) {{\n#pragma omp parallel\nn = 1;\n}}\n"
        (self.folder / "a.c").write_text(f"{source}int main(void) {{ {name}(); }}\n")
        self.output("gcc", "-fopenmp", "a.c", "-o", "x" * 200)
        (location,) = regions(self.profile("./" + "x" * 200))
        self.assertRegex(location, r"^größe_\w+\.\.\.\w+_end$")

    def test_fortran_names_have_their_module(self) -> None:
        self.require("gfortran")
        (self.folder / "a.f90").write_text(
            "module grid\ncontains\nsubroutine relax\n!$omp parallel\n!$omp flush\n"
            "!$omp end parallel\nend\nend\nuse grid\ncall relax\nend\n"
        )
        self.output("gfortran", "-fopenmp", "a.f90")
        self.assertEqual(regions(self.profile("./a.out")), {"grid::relax": 1})

    def test_helper_that_is_given_functions_is_split_by_its_callers(self) -> None:
        for compiler in COMPILERS:
            for flags, helper in (((), "parallel_for"), (("-g",), place("helper.c", "helper"))):
                found = regions(self.profile(compiled(compiler, *flags, "helper.c")))
                self.assertEqual(found, {f"assemble > {helper}": 100, f"solve > {helper}": 300})

    def test_callers_behind_a_frame_that_varies_cost_no_count(self) -> None:
        found = regions(self.profile(compiled("gcc", "helper.c"), "padded"))
        self.assertEqual(sum(found.values()), 400)
        self.assertLessEqual(found.get("assemble > parallel_for", 0), 100)
