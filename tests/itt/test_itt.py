"""A collector hears from Heddle what it hears from libomp."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from support import HEDDLE, CommandTest, Word

SOURCES = Path(__file__).resolve().parent
PRIMARY = "OMP Primary Thread #0"
Call = list[str]  # The thread's name, the function, and its arguments.


def constructs(calls: list[Call]) -> list[str]:
    """The primary thread's frames and metadata, without what the clock or the schedule decides."""
    told = []
    for _, function, *words in (call for call in calls if call[0] == PRIMARY):
        if function == "frame" or (function == "metadata" and "imbalance" in words[0]):
            told.append(words[0])
        elif function == "metadata" and "loop" in words[0]:
            # libomp 19 calls the schedule of any loop with a modifier "other".
            told.append(" ".join(words[:3] + words[4:]))
        elif function == "metadata":
            told.append(" ".join(words))
    return told


def named_objects(calls: list[Call]) -> dict[str, set[str]]:
    """What is done with the objects of each type and name. libomp also tells of unnamed ones."""
    names: dict[str, str] = {}
    uses: dict[str, set[str]] = defaultdict(set)
    for _, function, *words in calls:
        if function == "create":
            names[words[0]] = " ".join(words[1:])
        if words and words[0] in names and function != "cancel":
            uses[names[words[0]]].add(function)
    # Whether libomp destroys a critical section at exit depends on timing.
    return {name: use - {"destroy"} if "Critical" in name else use for name, use in uses.items()}


class Itt(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.require("gcc", "clang-19")

    def collect(self, compiler: str, *launcher: Word, kind: str = "-DBY_TABLE") -> list[Call]:
        if not (self.folder / "a.out").exists():
            self.output(compiler, "-g", "-fopenmp", SOURCES / "program.c")
        self.output("gcc", "-shared", "-fPIC", kind, SOURCES / "collector.c", "-o", "collector.so")
        printed = self.output(
            *launcher,
            "./a.out",
            INTEL_LIBITTNOTIFY64=self.folder / "collector.so",
            INTEL_ITTNOTIFY_GROUPS="all",
            KMP_FORKJOIN_FRAMES_MODE="3",
        )
        # libomp keeps the first numbers for threads of its own.
        printed = re.sub(r"Worker Thread #\d+", "Worker Thread #1", printed)
        return [line.split("|") for line in printed.splitlines()]

    def test_collectors_of_both_kinds_hear_what_libomp_tells_them(self) -> None:
        theirs = self.collect("clang-19")
        self.assertGreater(len(constructs(theirs)), 30)
        for kind in ("-DBY_TABLE", "-DBY_NAME"):
            ours = self.collect("clang-19", HEDDLE, "run", kind=kind)
            self.assertEqual(constructs(ours), constructs(theirs))
            self.assertEqual(named_objects(ours), named_objects(theirs))
            for functions in (("name",), ("stitch", "unstitch", "enter", "leave")):
                counts = [Counter(tuple(c) for c in x if c[1] in functions) for x in (ours, theirs)]
                self.assertEqual(counts[0], counts[1])
            marks = [{c[2].partition(":")[0] for c in x if "mark" in c[1]} for x in (ours, theirs)]
            self.assertEqual(marks[0], marks[1])

    def test_loops_have_their_schedule_iterations_and_chunk(self) -> None:
        calls = self.collect("clang-19", HEDDLE, "run")
        loops = [" ".join(call[5:]) for call in calls if "omp_metadata_loop" in str(call)]
        self.assertEqual(loops[:4], ["0 101 51", "0 102 3", "1 103 4", "2 104 5"])

    def test_barriers_divide_their_region_and_know_the_imbalance(self) -> None:
        calls = self.collect("clang-19", HEDDLE, "run")
        at = next(i for i, c in enumerate(calls) if c[1] == "frame" and c[2].startswith("uneven"))
        own = [call for call in calls if call[0] == PRIMARY and call[1] in ("frame", "metadata")]
        first = own.index(calls[at])
        begin, end, waited = map(int, own[first - 1][3:6])
        self.assertGreaterEqual(end - begin, 20_000_000)
        self.assertIn(waited, range(1, 2 * (end - begin)))
        barrier, join, region = (own[first + step][3:] for step in (0, 2, 3))
        self.assertEqual((barrier, join[0]), ([str(begin), str(end)], str(end)))
        self.assertEqual(region, [str(begin), join[1]])

    def test_each_wait_of_a_program_from_gcc_ends(self) -> None:
        calls = self.collect("gcc", HEDDLE, "run")
        self.assertEqual(constructs(calls).count("unknown$omp$parallel:2@unknown:0:0"), 5)
        for thread in (PRIMARY, "OMP Worker Thread #1"):
            steps = "".join(f"{call[1]} " for call in calls if call[0] == thread)
            waits = re.findall("prepare|acquired|cancel", steps)
            self.assertEqual(set(waits[0::2]), {"prepare"})
            self.assertNotIn("prepare", [*waits[1::2], waits[-1]])

    def test_library_that_is_no_collector_is_ignored_with_a_warning(self) -> None:
        self.output("gcc", "-fopenmp", SOURCES / "program.c")
        for path, cause in (("/no/such.so", "No such file"), ("libm.so.6", "none of ITT's")):
            result = self.attempt(HEDDLE, "run", "./a.out", INTEL_LIBITTNOTIFY64=path)
            self.assert_refused(result, 0, cause)
