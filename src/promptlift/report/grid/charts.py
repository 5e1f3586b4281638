"""Charts as SVG. Each paints its own background, so it reads on a light page or a dark one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import cycle
from typing import TYPE_CHECKING, Any

from promptlift.measure.statistics import Estimate
from promptlift.report.axis import Axis
from promptlift.report.console import excerpt, plain

if TYPE_CHECKING:
    from jinja2 import Environment

COLOURS = ["#3b82c4", "#d9730d", "#2f9e63", "#cf4a5a", "#8f6bd1", "#a5793f", "#c95fb0", "#1b9aaa"]
FRAME = """\
<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{{ height }}" role="img"
 viewBox="0 0 760 {{ height }}" font-family="sans-serif" font-size="12">
<title>{{ title }}</title>
<style>
.page { fill: #fff } text { fill: #1f2328 } .rule { stroke: #d8dce0 } .ink { stroke: #1f2328 }
@media (prefers-color-scheme: dark) {
.page { fill: #0d1117 } text { fill: #e6edf3 } .rule { stroke: #30363d } .ink { stroke: #e6edf3 }
}
text.mark { fill: #fff; font-size: 10px; font-weight: bold }
</style>
<rect class="page" width="760" height="{{ height }}"/>
<text x="16" y="24" font-size="14" font-weight="bold">{{ title }}</text>
{% for tick in x.axis.ticks %}
<path class="{{ 'rule' if tick else 'ink' }}" d="M{{ x(tick) }} 40V{{ floor }}"/>
<text x="{{ x(tick) }}" y="{{ floor + 16 }}" text-anchor="middle">{{ x.label(tick) }}</text>
{% endfor %}
<text x="{{ (x.start + x.end) / 2 }}" y="{{ floor + 36 }}" text-anchor="middle">{{ x.name }}</text>
{% block marks %}{% endblock %}
</svg>
"""
BARS = """\
{% extends "frame" %}{% block marks %}
{% for name, bar in bars.items() %}{% set y = 56 + 26 * loop.index0 %}
<text x="{{ x.start - 12 }}" y="{{ y + 4 }}" text-anchor="end">{{ name | short(32) }}</text>
<path d="M{{ x(0) }} {{ y }}H{{ x(bar.value) }}" stroke="{{ colour }}" stroke-width="16"/>
<path class="ink" fill="none" d="M{{ x(bar.low) }} {{ y - 4 }}v8m0 -4H{{ x(bar.high) }}m0 -4v8"/>
<text x="744" y="{{ y + 4 }}" text-anchor="end">{{ "%.3f" | format(bar.value) }}</text>
{% endfor %}{% endblock %}
"""
POINTS = """\
{% extends "frame" %}{% block marks %}
{% macro mark(left, top, colour, number) %}
<circle cx="{{ left }}" cy="{{ top }}" r="8" fill="{{ colour }}" fill-opacity="0.9"/>
<text class="mark" x="{{ left }}" y="{{ top + 3.5 }}" text-anchor="middle">{{ number }}</text>
{% endmacro %}
{% for tick in y.axis.ticks %}
<path class="{{ 'rule' if tick else 'ink' }}" d="M{{ x.start }} {{ y(tick) }}H{{ x.end }}"/>
<text x="{{ x.start - 12 }}" y="{{ y(tick) + 4 }}" text-anchor="end">{{ y.label(tick) }}</text>
{% endfor %}
<text transform="translate(20 {{ floor / 2 + 20 }}) rotate(-90)" text-anchor="middle">
{{ y.name }}</text>
{% for (name, points), colour in series %}{% set number = loop.index %}
<polyline fill="none" stroke="{{ colour }}" stroke-width="2"
 points="{% for at, point in points %}{{ x(at) }},{{ y(point.value) }} {% endfor %}"/>
{% for at, point in points %}
<path stroke="{{ colour }}" opacity="0.6" d="M{{ x(at) }} {{ y(point.low) }}V{{ y(point.high) }}"/>
{{ mark(x(at), y(point.value), colour, number) }}
{% endfor %}
{{ mark(558, 28 + 20 * number, colour, number) }}
<text x="572" y="{{ 32 + 20 * number }}">{{ name | short(22) }}</text>
<text x="752" y="{{ 32 + 20 * number }}" text-anchor="end">
{{ "%.2f" | format(points[-1][1].value if points else 0) }}</text>
{% endfor %}{% endblock %}
"""
Series = Mapping[str, Sequence[tuple[float, Estimate]]]


class Ruler:
    """A named axis, laid between two pixels."""

    def __init__(self, name: str, values: Iterable[float], start: int, end: int) -> None:
        self.name, self.start, self.end = name, start, end
        self.axis = Axis.over(values, steps=6)

    def __call__(self, value: float) -> float:
        return round(self.start + self.axis.share(value) * (self.end - self.start), 1)

    def label(self, tick: float) -> str:
        return f"{tick:,.10g}"


def bar_chart(title: str, axis: str, bars: Mapping[str, Estimate]) -> str:
    x = Ruler(axis, ends(bars.values()), 230, 690)
    return draw("bars", title, 46 + 26 * len(bars), x=x, bars=bars, colour=COLOURS[0])


def point_chart(title: str, axes: tuple[str, str], series: Series) -> str:
    """Numbered points with their intervals. A series is joined, and its key has its last value."""
    points = [point for each in series.values() for point in each]
    floor = max(320, 20 * len(series))
    x = Ruler(axes[0], (at for at, _ in points), 76, 526)
    y = Ruler(axes[1], ends(estimate for _, estimate in points), floor, 40)
    coloured = list(zip(series.items(), cycle(COLOURS)))
    return draw("points", title, floor, x=x, y=y, series=coloured)


def ends(estimates: Iterable[Estimate]) -> list[float]:
    return [end for each in estimates for end in (each.low, each.high)]


def draw(kind: str, title: str, floor: int, **marks: Any) -> str:
    template = templates().get_template(kind)
    return template.render(title=short(title, 90), floor=floor, height=floor + 50, **marks) + "\n"


def short(text: str, length: int) -> str:
    return plain(excerpt(text, length))


@cache
def templates() -> "Environment":
    from jinja2 import DictLoader, Environment

    loader = DictLoader({"frame": FRAME, "bars": BARS, "points": POINTS})
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["short"] = short
    return environment
