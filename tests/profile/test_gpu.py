"""Transfers and kernels, on the virtual GPU."""

import json

from profiles import SOURCES, ProfileTest, Report, place
from support import HEDDLE, LIBRARIES


class Gpu(ProfileTest):
    def profile_copies(self, mode: str, printed: str) -> Report:
        words = (HEDDLE, "profile", "-o", "trace.json", "./copies", mode)
        result = self.attempt(HEDDLE, "run", "--virtual-gpu", "--", *words)
        self.assertEqual((result.returncode, result.stdout), (0, printed), result.stderr)
        return Report(result.stderr)

    def test_array_that_is_copied_again_and_again(self) -> None:
        if not (LIBRARIES / "gpu.cfg").exists():
            self.skipTest("the device runtime is not built")
        self.output(HEDDLE, "cc", "--gpu", "-g", "-O2", SOURCES / "copies.c", "-o", "copies")
        kernel = place("copies.c", "kernel")

        report = self.profile_copies("again", "10\n")
        self.assertIn("To the GPU: 81.9 kB in 10 transfers", report.text)
        self.assertIn("From the GPU: 81.9 kB in 10 transfers", report.text)
        self.assertIn("GPU kernels: 10, ", report.text)
        self.assertEqual(len(report.own_findings), 1, report.text)
        self.assertRegex(
            report.own_findings[0], rf"^{kernel}: The same array, field, .*: 9 transfers"
        )
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        self.assertEqual(sum(event["name"] == f"kernel {kernel}" for event in events), 10)

        report = self.profile_copies("kept", "10\n")
        self.assertEqual((report.calls("copy to GPU"), report.calls("kernel")), (1, 10))
        self.assertEqual(report.own_findings, [])

        report = self.profile_copies("changing", "28\n")
        self.assertEqual((report.calls("copy to GPU"), report.own_findings), (10, []))
