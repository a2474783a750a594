"""The results as a table for the terminal and as Markdown."""

import html
from itertools import groupby

from .results import Cell, Line, Results
from .rows import GROUPS, TRANSFERS

BEGIN_MARKER = "<!-- results: begin -->"
END_MARKER = "<!-- results: end -->"


def number(value: float) -> str:
    return (
        f"{value:,.0f}" if abs(value) >= 100 or value.is_integer() else f"{value:#.3g}".rstrip(".")
    )


def ratio_text(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}" if ratio >= 0.01 else f"{ratio:.4f}"


def cell_text(cell: Cell) -> str:
    if cell.median is None:
        return "failed"
    best = "" if cell.best is None or len(cell.rounds) < 2 else f" ({number(cell.best)})"
    return number(cell.median) + best


def columns(line: Line) -> list[str]:
    cells = map(cell_text, line.cells.values())
    of_best = f" ({ratio_text(line.ratio_of_best)})" if line.ratio_of_best else ""
    return [line.unit, *cells, ratio_text(line.ratio) + of_best]


def headings(results: Results) -> list[str]:
    names = (runtime.name for runtime in results.runtimes)
    return ["Unit", *names, "Ratio"]


def introduction(results: Results) -> list[str]:
    peers = [f"{r.name}: {r.origin}" for r in results.runtimes if r.role == "peer"]
    return [
        f"Machine: {results.machine}.",
        *([f"Peers: {'; '.join(peers)}."] if peers else []),
        f"Method: {results.method}.",
        f"Floor: a cache line's round trip takes {cell_text(results.floor)} ns.",
    ]


def summary(results: Results, threads: int) -> list[str]:
    mean = results.means().get(threads)
    if not mean:
        return []
    rows = f"all {mean.rows}" if mean.rows == mean.of_rows else f"{mean.rows} of the {mean.of_rows}"
    return [
        f"Geometric mean over {rows} construct rows: {ratio_text(mean.all_rows)}; "
        f"without the idle row: {ratio_text(mean.without_idle)}.",
        f"The same for the best rounds: {ratio_text(mean.of_best)} "
        f"and {ratio_text(mean.of_best_without_idle)}.",
        f"Highest ratio: {ratio_text(mean.worst)} in {mean.worst_row}.",
    ]


def remarks(lines: list[Line]) -> list[str]:
    """What the benchmarks said besides their figures, where the runtimes differ."""
    found = []
    for line in lines:
        said = {name: cell.failure or cell.note for name, cell in line.cells.items()}
        if len(set(said.values())) > 1 or any(cell.failure for cell in line.cells.values()):
            parts = (f"{name}: {text}" for name, text in said.items() if text)
            found.append(f"{line.name}: {'; '.join(parts)}.")
    return found


def as_text(results: Results) -> str:
    out = introduction(results)
    for threads in results.thread_counts():
        lines = results.at(threads)
        table = [[f"{threads} threads", *headings(results)]]
        table += [["  " + line.name, *columns(line)] for line in lines]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        rendered = (
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in table
        )
        out += ["", next(rendered)]
        for group, members in groupby(lines, lambda line: line.group):
            out += [GROUPS[group], *(next(rendered) for _ in members)]
        for paragraph in remarks(lines), summary(results, threads):
            out += ["", *paragraph] if paragraph else []
    return "\n".join(out)


def escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("|", "\\|")


def markdown_row(cells: list[str]) -> str:
    return f"| {' | '.join(map(escaped, cells))} |"


def bullets(sentences: list[str]) -> list[str]:
    return [*(f"- {escaped(sentence)}" for sentence in sentences), ""] if sentences else []


def hand_offs(results: Results) -> list[str]:
    """Each hand-off row's time on two threads, in transfers: halves of the floor's round trip."""
    rows = []
    for line in results.at(2):
        if line.name in TRANSFERS and line.ratio and results.floor.median:
            heddle = max(line.cells[name].median or 0 for name in results.names("heddle"))
            taken = (2 * time / results.floor.median for time in (heddle, heddle / line.ratio))
            rows.append([line.title, str(TRANSFERS[line.name]), *(f"{n:.1f}" for n in taken)])
    heading = markdown_row(["Time in cache-line transfers", "At least", "Heddle", "Better peer"])
    return [heading, "|---|--:|--:|--:|", *map(markdown_row, rows), ""] if rows else []


def as_markdown(results: Results) -> str:
    out = bullets(introduction(results))
    for threads in results.thread_counts():
        out += [f"### {threads} threads", "", *bullets(summary(results, threads))]
        for group, members in groupby(results.at(threads), lambda line: line.group):
            out.append(markdown_row([GROUPS[group], *headings(results)]))
            out.append("|---|---|" + "--:|" * (len(results.runtimes) + 1))
            out += [*(markdown_row([line.title, *columns(line)]) for line in members), ""]
        out += bullets(remarks(results.at(threads)))
        out += hand_offs(results) if threads == 2 else []
    return "\n".join(out)


def with_new_results(page: str, markdown: str) -> str:
    before, _, rest = page.partition(BEGIN_MARKER)
    _, found, after = rest.partition(END_MARKER)
    if not found:
        raise SystemExit(f"bench: the page lacks {BEGIN_MARKER} or {END_MARKER}")
    return f"{before}{BEGIN_MARKER}\n{markdown}\n{END_MARKER}{after}"
