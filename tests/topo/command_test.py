"""`heddle topo` as a user runs it. usage: command_test.py HEDDLE"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

HEDDLE = sys.argv.pop(1)
NODE = {"HWLOC_SYNTHETIC": "package:2 core:4 pu:2"}
SPREAD = NODE | {"OMP_PLACES": "cores", "OMP_PROC_BIND": "spread", "OMP_NUM_THREADS": "2"}


def topo(settings: dict[str, str], *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [HEDDLE, "topo", *arguments], env=settings, capture_output=True, text=True, check=False
    )


def topo_json(settings: dict[str, str]) -> Any:
    return json.loads(topo(settings, "--json").stdout)


def hybrid_xml() -> str:
    """Four cores with one CPU each: two of Intel's efficiency type, then two performance ones."""

    def element(kind: str, index: int, cpus: int, inside: str = "") -> str:
        sets = f'cpuset="{cpus:#x}" complete_cpuset="{cpus:#x}" nodeset="1" complete_nodeset="1"'
        return f'<object type="{kind}" os_index="{index}" {sets}>{inside}</object>'

    cores = "".join(element("Core", i, 1 << i, element("PU", i, 1 << i)) for i in range(4))
    machine = element("Machine", 0, 0xF, element("NUMANode", 0, 0xF) + cores)
    kinds = "".join(
        f'<cpukind cpuset="{cpus:#x}"><info name="CoreType" value="{name}"/></cpukind>'
        for cpus, name in ((0x3, "IntelAtom"), (0xC, "IntelCore"))
    )
    return f'<?xml version="1.0"?>\n<topology version="2.0">{machine}{kinds}</topology>\n'


class TopoCommand(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "hybrid.xml").write_text(hybrid_xml())
        self.hybrid = {"HWLOC_XMLFILE": str(self.folder / "hybrid.xml")}

    def test_json_lists_the_cpus_of_each_thread(self) -> None:
        result = topo_json(SPREAD)
        self.assertEqual(result["threads"], [[0, 1], [8, 9]])
        self.assertEqual(result["core_types"], {"performance": list(range(16)), "efficiency": []})

    def test_nested_teams_are_shown(self) -> None:
        result = topo_json(SPREAD | {"OMP_NUM_THREADS": "2,2"})
        self.assertEqual(result["nested_threads"], [[0, 1], [4, 5], [8, 9], [12, 13]])

    def test_unbound_threads_may_run_on_every_allowed_cpu(self) -> None:
        allowed = sorted(os.sched_getaffinity(0))
        self.assertEqual(topo_json({"OMP_NUM_THREADS": "3"})["threads"], [allowed] * 3)

    def test_the_default_team_fits_the_subset_and_the_thread_limit(self) -> None:
        self.assertEqual(len(topo_json(NODE)["threads"]), 16)
        self.assertEqual(len(topo_json(NODE | {"OMP_THREAD_LIMIT": "5"})["threads"]), 5)
        self.assertEqual(topo_json(NODE | {"KMP_HW_SUBSET": "1c,1t"})["threads"], [[0, 8]] * 2)

    def test_the_tree_marks_kinds_and_threads(self) -> None:
        text = topo(self.hybrid | {"OMP_PROC_BIND": "true", "OMP_NUM_THREADS": "2"}).stdout
        self.assertIn("Core 0: CPU 0 [efficiency, eff0]\n", text)
        self.assertIn("Core 3: CPU 3 [performance, eff1]  <- thread 1\n", text)

    def test_verbose_counts_the_cores_of_each_type(self) -> None:
        report = topo(self.hybrid | {"KMP_AFFINITY": "verbose"}).stderr
        self.assertIn("2 performance cores (intel_core)\n", report)
        self.assertIn("2 efficiency cores (intel_atom)\n", report)
        self.assertRegex(report, r"CPU 1: .* efficiency \(intel_atom\)")

    def test_the_picture_has_every_cpu_and_thread(self) -> None:
        picture = self.folder / "node.svg"
        self.assertEqual(topo(SPREAD, "--svg", str(picture)).returncode, 0)
        labels = {element.text for element in ElementTree.parse(picture).iter()}
        self.assertLessEqual({"Package 1", "T0", "T1", *map(str, range(16))}, labels)

    def test_kmp_affinity_overrides_omp_places_and_says_so(self) -> None:
        result = topo(SPREAD | {"KMP_AFFINITY": "granularity=fine,compact"}, "--json")
        self.assertEqual(json.loads(result.stdout)["threads"], [[0], [1]])
        self.assertIn("OMP_PLACES is ignored because KMP_AFFINITY is set", result.stderr)

    def test_faults_are_named(self) -> None:
        for result, message in (
            (topo(NODE, "--svg", str(self.folder / "no/picture.svg")), "cannot write"),
            (topo({"HWLOC_XMLFILE": str(self.folder / "missing.xml")}), "HWLOC_XMLFILE"),
            (topo(NODE, "cores"), "unexpected argument"),
        ):
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(message, result.stderr)


unittest.main()
