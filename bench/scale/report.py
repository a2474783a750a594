"""The results as tables, for the terminal and for the docs."""

import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from driver.contenders import Contender
from driver.tables import markdown_row, number, ratio_text

from .rows import Row
from .runs import Result, Site

SITES_SHOWN = 8

Table = list[list[str]]  # The first row holds the headings.


@dataclass(frozen=True)
class Line:
    row: Row
    results: dict[Contender, list[Result]]  # One for each seed, or none after a failure.

    def ns(self, contender: Contender) -> float | None:
        results = self.results[contender]
        return geometric_mean(result.ns for result in results) if results else None

    def cell(self, contender: Contender) -> str:
        bound = any(result.given_up for result in self.results[contender])
        return "over " * bound + number(ns) if (ns := self.ns(contender)) else "failed"

    def ratio(self) -> float | None:
        """Heddle's slower front end over the better peer."""
        ratios = []
        for ours in (each for each in self.results if each.role == "heddle"):
            rivals = [
                ns
                for peer in self.results
                if peer.role == "peer" and (ns := self.ns(peer))
                if peer.compiler == ours.compiler or not self.row.by_compiler
            ]
            if (ns := self.ns(ours)) is None:
                return None
            ratios += [ns / min(rivals)] if rivals else []
        return max(ratios, default=None)


def time_table(threads: int, lines: list[Line], titles: bool) -> Table:
    contenders = list(lines[0].results)
    table = [[f"{threads} threads, ns", *(each.name for each in contenders), "Ratio"]]
    for line in lines:
        name = line.row.title if titles else line.row.name
        table.append([name, *map(line.cell, contenders), ratio_text(line.ratio())])
    return table


def summary(lines: list[Line]) -> str:
    ratios = {line.row.name: ratio for line in lines if (ratio := line.ratio())}
    if not ratios:
        return ""
    slower = ", ".join(f"`{name}`" for name, ratio in ratios.items() if ratio > 1)
    mean = ratio_text(geometric_mean(ratios.values()))
    return (
        f"Geometric mean of {len(ratios)} ratios: {mean}. "
        f"Slower than the better peer: {slower or 'none'}."
    )


def as_text(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in table
    )


def as_markdown(table: Table) -> str:
    rule = "|---|" + "--:|" * (len(table[0]) - 1)
    return "\n".join([markdown_row(table[0]), rule, *map(markdown_row, table[1:])])


def source_of(site: Site) -> str:
    """The instruction's line, and those of the calls that it was inlined through."""
    command = ["addr2line", "--inlines", "--basenames", "--exe", site.file, site.address]
    answer = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    places = [line.split()[0] for line in answer.splitlines() if "?" not in line]
    return " < ".join(places[:4]) or Path(site.file).name


def explanation(name: str, result: Result) -> str:
    """Where the threads of one run waited for cache lines."""
    same_cache, other_cache, other_node = map(number, result.transfers)
    out = [
        f"{name}: {number(result.ns)} ns, {number(result.system_calls)} system calls; transfers: "
        f"{same_cache} in a cache, {other_cache} between caches, {other_node} between nodes",
        f"{'waited, ns':>14}{'transfers':>11}",
    ]
    waited: Counter[str] = Counter()
    transfers: Counter[str] = Counter()
    for site in sorted(result.sites, key=lambda site: -site.waited_ns)[: 2 * SITES_SHOWN]:
        source = source_of(site)
        waited.update({source: site.waited_ns})
        transfers.update({source: site.transfers})
    for source, ns in waited.most_common(SITES_SHOWN):
        out.append(f"{number(ns):>14}{number(transfers[source]):>11}  {source}")
    return "\n".join(out)


def rewrite_section(page: Path, section: str, markdown: str) -> None:
    begin, end = f"<!-- {section}: begin -->", f"<!-- {section}: end -->"
    before, _, rest = page.read_text().partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise SystemExit(f"bench: {page} lacks {begin} or {end}")
    page.write_text(f"{before}{begin}\n{markdown}\n{end}{after}")
