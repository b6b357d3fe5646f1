"""Disease progress curves, as coordinates for the page's SVG. Names stay text there, in any script."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cropguard.segment.design import Design
from cropguard.segment.trial_statistics import Key, Mean, Statistics, key_of

LEFT, RIGHT, TOP, BOTTOM = 44, 330, 10, 180
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")  # Okabe and Ito's
_LABEL_WIDTH = 62


class Point(NamedTuple):
    x: float
    y: float
    low: float  # the mean, less and plus one SD
    high: float
    mean: Mean


class Curve(NamedTuple):
    name: str
    colour: str
    points: list[Point]
    path: str


class Panel(NamedTuple):
    title: str
    means: list[Curve]
    plots: list[Curve]


class Chart(NamedTuple):
    panels: list[Panel]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def title(columns: Key, key: Key) -> str:
    return ", ".join(f"{column} {cell}" for column, cell in zip(columns, key, strict=True))


def chart(found: Statistics, design: Design) -> Chart | None:
    """A panel for each group of means, all on the same axes. None without two dates."""
    days = {it.time: it.time.day for it in found.means if it.time and it.time.day is not None}
    if len(days) < 2:
        return None
    first, last = min(days.values()), max(days.values())
    highs = [(it.severity.mean or 0) + (it.severity.sd or 0) for it in found.means]
    highest = min(100, max(1, *highs, *(it.severity.mean or 0 for it in found.plots)))
    step = next(it for it in (0.25, 0.5, 1, 2, 5, 10, 20) if highest <= 5 * it)
    steps = math.ceil(highest / step)
    xs = {
        time: round(LEFT + (RIGHT - LEFT) * (day - first) / (last - first), 1) for time, day in days.items()
    }

    def y(percent: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * min(1, max(0, percent / (steps * step))), 1)

    def curves(means: Sequence[Mean], columns: Key) -> dict[Key, Curve]:
        points = defaultdict(list)
        for it in means:
            _, mean, sd = it.severity
            if it.time and mean is not None:
                points[it.key].append(
                    Point(xs[it.time], y(mean), y(mean - (sd or 0)), y(mean + (sd or 0)), it)
                )
        return {
            key: Curve(
                title(columns, key) or "All",
                COLOURS[number if len(points) <= len(COLOURS) else 0],
                line,
                " ".join(f"{it.x},{it.y}" for it in line),
            )
            for number, (key, line) in enumerate(points.items())
        }

    means, plots = curves(found.means, design.by), curves(found.plots, design.plot)
    groups_of, inside = defaultdict(set), defaultdict(list)
    for place in design.places.values():
        groups_of[key_of(place, design.plot)].add(key_of(place, design.by))
    for plot, curve in plots.items():
        if len(groups_of[plot]) == 1:
            inside[min(groups_of[plot])].append(curve)
    panels = [Panel(curve.name, [curve], inside[key]) for key, curve in means.items()]
    if 1 < len(means) <= len(COLOURS):
        panels.insert(0, Panel("", list(means.values()), []))
    x_ticks: list[tuple[float, str]] = []
    for time in sorted(xs):
        if not x_ticks or xs[time] - x_ticks[-1][0] >= _LABEL_WIDTH:
            x_ticks.append((xs[time], time.name))
    return Chart(panels, x_ticks, [(y(it * step), f"{it * step:g}%") for it in range(steps + 1)])
