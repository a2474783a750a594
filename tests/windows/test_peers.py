"""Heddle against the other runtimes for Windows."""

import re
import unittest

from wine_support import BIN, PEERS, PROGRAMS, InFolder, exports_of, gcc_file, wine

MICROSOFT = PEERS / "vcomp140.dll"


@unittest.skipUnless(MICROSOFT.exists(), "it needs vcomp140.dll, which micromamba fetches")
class Microsoft(InFolder):
    def test_the_tests_of_its_interface_pass_on_its_own_dll(self) -> None:
        folder = self.folder_with(PROGRAMS / "vcomp.exe", MICROSOFT)
        self.assert_output(wine("vcomp.exe", cwd=folder, CHECK_ANY_RUNTIME="1"), "no failure")

    def test_heddle_has_each_of_its_exports(self) -> None:
        self.assertEqual(set(exports_of(BIN / "vcomp140.dll")), set(exports_of(MICROSOFT)))


class Gnu(InFolder):
    def test_heddle_has_each_export_that_programs_use(self) -> None:
        missing = set(exports_of(gcc_file("libgomp-1.dll"))) - set(
            exports_of(BIN / "libgomp-1.dll")
        )
        self.assertEqual({name for name in missing if re.match("omp_|GOMP_[a-z]", name)}, set())
