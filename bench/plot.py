"""Draws panels of horizontal bars as SVG."""

from dataclasses import dataclass
from html import escape

COLUMNS, WIDTH, LABELS, BAR, LINE = 3, 330, 140, 140, 16


@dataclass(frozen=True)
class Panel:
    title: str
    total: int
    values: dict[str, float]


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(content)}</text>'


def panel(x: int, y: int, data: Panel) -> list[str]:
    """The first value is the one to look at."""
    shapes = [text(x, y, f"{data.title} (of {data.total:,})", 'font-weight="bold"')]
    for index, (name, value) in enumerate(data.values.items()):
        top, length = y + 8 + index * LINE, BAR * value / data.total
        colour = "#98a2b3" if index else "#2f5bd6"
        for width, fill in ((BAR, "#eef0f4"), (length, colour)):
            size = f'width="{width:.1f}" height="{LINE - 4}"'
            shapes.append(f'<rect x="{x + LABELS}" y="{top}" {size} fill="{fill}"/>')
        shapes += [text(x, top + 10, name), text(x + LABELS + BAR + 5, top + 10, f"{value:,.0f}")]
    return shapes


def bars(groups: dict[str, list[Panel]]) -> str:
    shapes, y = [], 0
    for title, panels in groups.items():
        height = 34 + LINE * len(panels[0].values)
        caption = f"{title}: screens seen by simulated phones"
        shapes.append(text(12, y + 26, caption, 'font-size="15" font-weight="bold"'))
        for index, data in enumerate(panels):
            shapes += panel(12 + index % COLUMNS * WIDTH, y + 52 + index // COLUMNS * height, data)
        y += 36 + -(-len(panels) // COLUMNS) * height
    frame = f'viewBox="0 0 {COLUMNS * WIDTH + 12} {y}" font-family="sans-serif" font-size="11"'
    paper = '<rect width="100%" height="100%" fill="white"/>'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>'
    return "\n".join([opening, paper, *shapes, "</svg>\n"])
