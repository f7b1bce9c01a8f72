"""Draws times as horizontal bars, in SVG."""

from html import escape

WIDTH, LABELS, VALUES, ROW, TOP = 760, 215, 165, 30, 66
INK, FAINT, OURS, THEIRS = "#1f2328", "#59636e", "#0969da", "#9aa4af"


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(content)}</text>'


def draw(title: str, cases: int, seconds: dict[str, float]) -> str:
    """The bars show throughput, so that the slow ones do not flatten the rest."""
    height, fastest = TOP + ROW * len(seconds) + 10, min(seconds.values())
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}"'
        f' font-family="Helvetica, Arial, sans-serif" font-size="14" fill="{INK}" role="img">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="white"/>',
        text(16, 27, title, 'font-size="16" font-weight="bold"'),
        text(16, 48, "Million cases a second; longer is faster", f'fill="{FAINT}"'),
    ]
    for row, (name, time) in enumerate(sorted(seconds.items(), key=lambda entry: entry[1])):
        y, length = TOP + ROW * row, (WIDTH - LABELS - VALUES) * fastest / time
        colour = OURS if name.startswith("casemill") else THEIRS
        lines += [
            text(LABELS - 10, y + 15, name, 'text-anchor="end"'),
            f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="20" fill="{colour}"/>',
            text(LABELS + length + 8, y + 15, f"{cases / time / 1e6:.1f} ({time:.2f} s)"),
        ]
    return "\n".join([*lines, "</svg>\n"])
