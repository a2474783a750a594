"""The results as an SVG chart: for each row, Heddle's cost as a share of the better peer's."""

from html import escape
from itertools import groupby

from .results import Line, Results
from .rows import GROUPS, GROUPS_IN_MEAN
from .tables import ratio_text

WIDTH, LEFT, SCALE, ROW_HEIGHT, BAR_HEIGHT = 880, 300, 400, 24, 9
LONGEST_BAR = 1.25  # Longer ones are cut, and their label gives the ratio.
COLOURS = ("#2b6cb0", "#dd8a2e")
INK, FAINT, GRID = "#1f2328", "#59636e", "#d8dee4"
CHARTED = (*GROUPS_IN_MEAN, "programs")


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(content)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw_row(line: Line, front_ends: list[str], y: int) -> list[str]:
    shapes = [text(LEFT - 10, y + 14, line.title.replace("`", ""), 'text-anchor="end"')]
    for index, (name, colour) in enumerate(zip(front_ends, COLOURS, strict=True)):
        length = max(1, min(line.cells[name].ratio or 0, LONGEST_BAR) * SCALE)
        shapes.append(box(LEFT, y + index * (BAR_HEIGHT + 1), length, BAR_HEIGHT, colour))
    return [*shapes, text(WIDTH - 16, y + 14, ratio_text(line.ratio), 'text-anchor="end"')]


def draw_axis(top: int, bottom: int) -> list[str]:
    shapes = []
    for ratio in (0, 0.25, 0.5, 0.75, 1):
        x = LEFT + ratio * SCALE
        label = "1 = better peer" if ratio == 1 else f"{ratio:g}"
        shapes.append(box(x - 0.5, top, 1, bottom - top, FAINT if ratio == 1 else GRID))
        shapes.append(text(x, bottom + 15, label, f'text-anchor="middle" fill="{FAINT}"'))
    return shapes


def draw_panel(results: Results, threads: int, top: int) -> tuple[list[str], int]:
    """Returns the shapes for one thread count, and where they end."""
    lines = [line for line in results.at(threads) if line.group in CHARTED and line.ratio]
    if not lines:
        return [], top
    title = f"{threads} threads"
    if mean := results.means().get(threads):
        title += f": geometric mean {ratio_text(mean.all_rows)} over {mean.rows} construct rows"
        title += f" ({ratio_text(mean.without_idle)} without the idle row)"
    shapes, y = [text(16, top + 14, title, 'font-weight="bold"')], top + 26
    for group, members in groupby(lines, lambda line: line.group):
        style = f'text-anchor="end" font-style="italic" fill="{FAINT}"'
        shapes.append(text(LEFT - 10, y + 14, GROUPS[group], style))
        y += ROW_HEIGHT - 4
        for line in members:
            shapes += draw_row(line, results.names("heddle"), y)
            y += ROW_HEIGHT
    return draw_axis(top + 40, y) + shapes, y + 32


def draw_heading(results: Results) -> list[str]:
    peers = " and ".join(results.names("peer"))
    title = f"Heddle's cost relative to the better of {peers}" if peers else "No peer was measured"
    shapes = [
        text(16, 28, title, 'font-size="17" font-weight="bold"'),
        text(16, 48, f"Shorter is better. {results.machine}.", f'fill="{FAINT}"'),
    ]
    for index, (label, colour) in enumerate(zip(results.names("heddle"), COLOURS, strict=True)):
        x = 16 + 140 * index
        shapes += [box(x, 61, 14, 12, colour), text(x + 20, 72, label)]
    return shapes


def as_svg(results: Results) -> str:
    shapes, bottom = draw_heading(results), 88
    for threads in results.thread_counts():
        panel, bottom = draw_panel(results, threads, bottom)
        shapes += panel
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom}" '
        f'viewBox="0 0 {WIDTH} {bottom}" font-family="sans-serif" font-size="13" fill="{INK}">'
    )
    return "\n".join([opening, box(0, 0, WIDTH, bottom, "#ffffff"), *shapes, "</svg>\n"])
