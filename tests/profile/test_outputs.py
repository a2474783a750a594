"""The trace and the page."""

import json
from collections import Counter, defaultdict
from html.parser import HTMLParser
from typing import Any

from profiles import SOURCES, ProfileTest, driver, line_of, place
from support import HEDDLE

AWKWARD_NAME = "<img src=x>\"'\\&amp;<!--<script>\x1b.c"
SHOWN_NAME = AWKWARD_NAME.replace("\x1b", "?")


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.texts: dict[str | None, list[str]] = defaultdict(list)
        self.tags: Counter[str] = Counter()
        self.attributes: set[str] = set()
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags[tag] += 1
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data: str) -> None:
        self.texts[self.lasttag].append(data)


class Outputs(ProfileTest):
    def events(self, phase: str) -> list[dict[str, Any]]:
        trace = json.loads((self.folder / "trace.json").read_text())
        return [event for event in trace["traceEvents"] if event["ph"] == phase]

    def test_trace_has_each_threads_spans_and_they_nest(self) -> None:
        self.profile("-o", "trace.json", "--", driver("clang-19"), "run", "10")
        spans = self.events("X")
        names = Counter(span["name"] for span in spans)
        self.assertEqual(names[f"parallel {place('constructs.c', 'region')}"], 6)
        self.assertEqual(names[f"task {place('constructs.c', 'task')}"], 30)
        named = {event["tid"] for event in self.events("M") if event["name"] == "thread_name"}
        self.assertEqual((len(named), named), (2, {span["tid"] for span in spans}))
        open_ends: dict[int, list[int]] = defaultdict(list)
        for span in spans:
            start, length = round(span["ts"] * 1000), round(span["dur"] * 1000)
            ends = open_ends[span["tid"]] = [end for end in open_ends[span["tid"]] if end > start]
            self.assertLessEqual(start + length, min(ends, default=start + length), span)
            ends.append(start + length)

    def test_long_run_keeps_exact_totals_and_says_that_its_timeline_was_cut(self) -> None:
        report = self.profile("--spans", "100", "-o", "trace.json", driver(), "run", "5000")
        self.assertEqual((report.calls("task"), report.calls("critical")), (15000, 15000))
        self.assertRegex(report.text, "Timeline: cut after .* limit of 100 spans")
        spans = self.events("X")
        self.assertIn(max(Counter(span["tid"] for span in spans).values()), range(100, 110))
        self.assertIn(f"parallel {place('constructs.c', 'region')}", {s["name"] for s in spans})
        self.assertEqual(self.events("i")[0]["name"], "timeline cut")

    def test_nothing_is_cut_when_no_timeline_is_wanted(self) -> None:
        self.assertNotIn("Timeline", self.profile(driver(), "run", "30000").text)

    def test_trace_of_a_crash_has_the_region_that_never_ended(self) -> None:
        self.profile("-o", "trace.json", driver(), "end-inside", "6", status=-6)
        names = {span["name"] for span in self.events("X")}
        self.assertIn(f"parallel {place('driver.c', 'fatal')}", names)

    def test_program_without_openmp_has_an_empty_trace_in_place_of_the_old(self) -> None:
        (self.folder / "trace.json").write_text("old " * 100)
        self.profile("-o", "trace.json", "--html", "page.html", "true")
        self.assertEqual(self.events("X"), [])
        self.assertIn("No OpenMP construct", (self.folder / "page.html").read_text())

    def test_names_stay_text_and_the_page_needs_no_other_file(self) -> None:
        source = f"#line 1 {json.dumps(AWKWARD_NAME)}\n".replace("\\u001b", "\\033")
        (self.folder / "a.c").write_text(source + (SOURCES / "constructs.c").read_text())
        self.output("gcc", "-g", "-fopenmp", "a.c", SOURCES / "driver.c", "-o", AWKWARD_NAME)
        outputs = ("-o", "trace.json", "--html", "page.html")
        report = self.profile(*outputs, f"./{AWKWARD_NAME}", "run", "10", "</title></script>")
        location = f"{SHOWN_NAME}:{line_of('constructs.c', 'region')}"
        self.assertEqual(report.row(location).calls, 3)
        self.assertIn(f"parallel {location}", {span["name"] for span in self.events("X")})

        page = Page((self.folder / "page.html").read_text())
        self.assertIn(location, page.texts["code"])
        self.assertEqual((page.tags["script"], page.tags["img"], page.tags["link"]), (2, 0, 0))
        self.assertFalse(page.attributes & {"src", "href"})
        timeline = json.loads(page.texts["script"][0])
        self.assertIn({"construct": "parallel", "location": location}, timeline["rows"])
        self.assertEqual([bool(thread["spans"]) for thread in timeline["threads"]], [True, True])

    def test_bad_options_are_refused_before_the_program_runs(self) -> None:
        for words, status, cause in (
            (["-o", "absent/trace.json"], 1, "absent/trace.json"),
            (["--html", "."], 1, "Is a directory"),
            (["-o", "same", "--html", "./same"], 2, "cannot both"),
            (["--spans", "0"], 2, "whole number"),
            (["--spans", "99999999999"], 2, "whole number"),
        ):
            self.assert_refused(self.attempt(HEDDLE, "profile", *words, "echo"), status, cause)
        self.assert_refused(self.attempt(HEDDLE, "profile"), 2, "no program")

    def test_trace_that_cannot_be_written_is_a_failure_after_the_report(self) -> None:
        report = self.profile("-o", "/dev/full", driver(), "run", "10", status=1)
        self.assert_runs_of_constructs(report, 1)
        self.assertIn("cannot write '/dev/full'", report.text)
