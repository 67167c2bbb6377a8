"""Draws the cost of a range as two panels of bars."""

from html import escape

from .ranges import FLOOR, LABELS, Figures

WIDTH, LABEL_WIDTH, ROW, HEADING = 720, 240, 24, 44
STYLE = """
text { font: 13px system-ui, sans-serif; fill: #24292f }
.title { font-weight: 600; font-size: 15px }
.page { fill: #fff } .ours { fill: #5d974c } .peer { fill: #8c959f } .floor { fill: #d0d7de }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .page { fill: #0d1117 } .ours { fill: #6ac043 } .floor { fill: #444c56 }
}
"""

# A label, the nanoseconds, and a class of STYLE.
Bar = tuple[str, float, str]


def panel(top: int, title: str, bars: list[Bar]) -> str:
    scale = (WIDTH - LABEL_WIDTH - 70) / max(ns for _, ns, _ in bars)
    parts = [f'<text class="title" x="16" y="{top + 30}">{escape(title)}</text>']
    for row, (label, ns, kind) in enumerate(sorted(bars, key=lambda bar: bar[1])):
        y, length = top + HEADING + row * ROW, ns * scale
        parts += [
            f'<text x="{LABEL_WIDTH - 8}" y="{y + 13}" text-anchor="end">{escape(label.replace("`", ""))}</text>',
            f'<rect class="{kind}" x="{LABEL_WIDTH}" y="{y}" width="{length:.1f}" height="17" rx="2"/>',
            f'<text x="{LABEL_WIDTH + length + 6:.1f}" y="{y + 13}">{ns:.{1 if ns < 100 else 0}f}</text>',
        ]
    return "\n".join(parts)


def draw(idle: Figures, recorded: Figures) -> str:
    def bars(figures: Figures, kind: str, *names: str) -> list[Bar]:
        return [(LABELS[name], figures[name], kind) for name in names]

    first = bars(idle, "floor", "bare") + bars(idle, "ours", "range")
    first += bars(idle, "peer", "c_registered", "tracing", "puffin", "fastrace", "nvtx_1", "nvtx_2")
    second = bars(recorded, "floor", FLOOR)
    second += [("nvtx-capture", recorded["range"], "ours"), ("nvtx record", recorded["range_in_file"], "ours")]
    second += bars(recorded, "peer", "tracy", "fastrace", "puffin", "tracing_chrome")
    middle = HEADING + ROW * len(first)
    height = middle + HEADING + ROW * len(second) + 12
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" role="img">
<title>Nanoseconds per range, beside the peers</title>
<style>{STYLE}</style>
<rect class="page" width="{WIDTH}" height="{height}"/>
{panel(0, "No tool attached, ns per call", first)}
{panel(middle, "Recording, ns per call", second)}
</svg>
"""
