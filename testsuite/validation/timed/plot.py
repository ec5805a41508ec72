"""Draws predicted against measured cycles, on logarithmic axes, as SVG."""

import html
import math
from typing import Sequence

import timed.report
from timed.scores import Score

SIDE, MARGIN, LEGEND = 440, 60, 30
COLOURS = {"L1": "#0072b2", "L2": "#009e73", "L3": "#e69f00", "memory": "#d55e00"}


def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return (f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>'
            f'{html.escape(words)}</text>')


def line(x1: float, y1: float, x2: float, y2: float, colour: str, more: str = "") -> str:
    return (f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" stroke="{colour}" '
            f'{more}/>')


def panel(title: str, scores: Sequence[Score], decades: range) -> list[str]:
    def along(value: float) -> float:
        return SIDE * (math.log10(value) - decades[0]) / (len(decades) - 1)

    parts = [text(SIDE / 2, -12, title, more='font-weight="bold"'),
             text(SIDE / 2, SIDE + 38, "measured cycles per iteration"),
             text(-SIDE / 2, -40, "predicted", more='transform="rotate(-90)"')]
    for decade in decades:
        at, label = along(10.0 ** decade), f"{10.0 ** decade:g}"
        parts += [line(at, 0, at, SIDE, "#ddd"), line(0, SIDE - at, SIDE, SIDE - at, "#ddd"),
                  text(at, SIDE + 18, label), text(-6, SIDE - at + 4, label, "end")]
    above, below = (abs(along(1 + sign * timed.report.TAIL_ERROR) - along(1)) for sign in (1, -1))
    dashed = 'stroke-dasharray="4"'
    parts += [line(0, SIDE, SIDE, 0, "#444"),
              line(0, SIDE - above, SIDE - above, 0, "#888", dashed),
              line(below, SIDE, SIDE, below, "#888", dashed)]
    for score in scores:
        cycles, colour = score.calibrated.cycles, COLOURS[score.case.level]
        fill = "none" if score.case.kernel.set_aside else colour
        parts.append(f'<circle cx="{along(score.measured):.1f}" '
                     f'cy="{SIDE - (along(cycles) if cycles else 0):.1f}" r="2.5" fill="{fill}" '
                     f'stroke="{colour}" opacity="0.75"><title>{score.case.key}: '
                     f'{timed.report.number(cycles)} for {score.measured:.3g}</title></circle>')
    return parts


def draw(scores: Sequence[Score]) -> str:
    """Returns a panel for each flag set.  A case without a prediction lies on the lower edge."""
    values = [math.log10(value) for score in scores
              for value in (score.measured, score.calibrated.cycles) if value]
    decades = range(math.floor(min(values)), math.floor(max(values)) + 2)
    groups = timed.report.by_flags(scores)
    width, height = len(groups) * (SIDE + 2 * MARGIN), SIDE + 2 * MARGIN + LEGEND
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             'font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>']
    for column, (title, group) in enumerate(groups.items()):
        parts += [f'<g transform="translate({MARGIN + column * (SIDE + 2 * MARGIN)} {MARGIN})">',
                  *panel(title, group, decades), "</g>"]
    for column, (level, colour) in enumerate(COLOURS.items()):
        parts.append(text(MARGIN + 45 * column, height - 15, level, "start", f'fill="{colour}"'))
    parts.append(text(MARGIN + 220, height - 15, "hollow: set aside; dashed: "
                      f"{timed.report.TAIL_ERROR:.0%} error", "start"))
    return "\n".join([*parts, "</svg>\n"])
