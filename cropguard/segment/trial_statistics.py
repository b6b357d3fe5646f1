"""Means and AUDPC over any measured rows, of photos or of leaves. Dates are never pooled."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, stdev
from typing import NamedTuple

from cropguard.segment.dates import Time
from cropguard.segment.design import Design, Place
from cropguard.segment.severity import summarise
from cropguard.wording import some

Key = tuple[str, ...]


class Measured(NamedTuple):
    place: Place
    severity: float | None  # None is no figure, and never counts as 0


class Spread(NamedTuple):
    n: int
    mean: float | None
    sd: float | None  # of the sample

    @classmethod
    def of(cls, values: Iterable[float | None]) -> "Spread":
        known = [value for value in values if value is not None]
        return cls(len(known), fmean(known) if known else None, stdev(known) if known[1:] else None)


class Mean(NamedTuple):
    key: Key
    time: Time | None
    severity: Spread
    incidence: float | None
    no_figure: int  # rows


class Audpc(NamedTuple):
    plot: Key
    times: tuple[Time, ...]  # its site's
    area: float | None  # in percent times days
    status: str

    @property
    def days(self) -> float:
        return (self.times[-1].day or 0) - (self.times[0].day or 0)


class AudpcMean(NamedTuple):
    key: Key
    times: tuple[Time, ...]
    area: Spread
    incomplete: int  # plots


@dataclass(frozen=True)
class Statistics:
    plots: list[Mean]
    means: list[Mean]
    means_are_of_plots: bool  # or else of the rows themselves
    audpc: list[Audpc]
    audpc_means: list[AudpcMean]


def statistics(rows: Sequence[Measured], design: Design) -> Statistics:
    plots = _means(rows, design.plot) if design.plot else []
    groups_of = defaultdict(set)
    for row in rows:
        groups_of[key_of(row.place, design.plot)].add(key_of(row.place, design.by))
    # The leaves of one plot are no replicates of its treatment, so plots count wherever a group has several.
    are_plots = bool(design.plot) and sum(map(len, groups_of.values())) > len(
        set().union(*groups_of.values())
    )
    means = _means(rows, design.by, design.plot if are_plots else ()) if design.by or design.date else []
    areas = _audpc(plots, design)
    # A plot's AUDPC cannot be shared out among groups within it, such as upper and lower leaves.
    is_shared = any(groups[1:] for groups in map(list, groups_of.values()))
    grouped = defaultdict(list)
    for it in areas if design.by and not is_shared else ():
        grouped[min(groups_of[it.plot]), it.times].append(it.area)
    audpc_means = [
        AudpcMean(key, times, Spread.of(found), found.count(None))
        for (key, times), found in sorted(
            grouped.items(), key=lambda item: in_order(item[0][0], item[0][1][0])
        )
    ]
    return Statistics(plots, means, are_plots, areas, audpc_means)


def key_of(place: Place, columns: Key) -> Key:
    return tuple(place.cells[column] for column in columns)


def in_order(key: Key, time: Time | None = None) -> tuple[object, ...]:
    """For sorting, with plot 9 before plot 10."""

    def natural(text: str) -> str:
        return re.sub(r"\d+", lambda number: number[0].zfill(12), text)

    return [*map(natural, key)], key, (time.day or 0, natural(time.name)) if time else (0, "")


def _means(rows: Sequence[Measured], columns: Key, replicate: Key = ()) -> list[Mean]:
    """With `replicate`, the mean and SD are of those units' own means, so that each unit weighs the same."""
    groups: dict[tuple[Key, Time | None], dict[object, list[float | None]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for number, (place, severity) in enumerate(rows):
        groups[key_of(place, columns), place.time][key_of(place, replicate) or number].append(severity)
    means = []
    for group in sorted(groups, key=lambda group: in_order(*group)):
        units = groups[group].values()
        severities = [severity for unit in units for severity in unit]
        spread = Spread.of(Spread.of(unit).mean for unit in units)
        means.append(Mean(*group, spread, summarise(severities)["incidence"], severities.count(None)))
    return means


def _audpc(plots: Sequence[Mean], design: Design) -> list[Audpc]:
    """By trapezoids, and only for a plot that has a figure on every date of its site."""

    def site(plot: Key) -> Key:
        return tuple(plot[design.plot.index(column)] for column in design.site)

    curves: dict[Key, dict[Time, float]] = {}
    schedules = defaultdict(set)
    for it in plots:
        if it.time and it.time.day is not None:
            schedules[site(it.key)].add(it.time)
            curves.setdefault(it.key, {}).update(
                {} if it.severity.mean is None else {it.time: it.severity.mean}
            )
    if not any(len(times) > 1 for times in schedules.values()):
        return []
    areas = []
    for plot, curve in curves.items():
        times = tuple(sorted(schedules[site(plot)]))
        if missing := [time.name for time in times if time not in curve]:
            areas.append(Audpc(plot, times, None, f"no figure for {some(missing, 5)}"))
        elif len(times) < 2:
            areas.append(Audpc(plot, times, None, "only one date"))
        else:
            steps = (((b.day or 0) - (a.day or 0)) * (curve[a] + curve[b]) / 2 for a, b in pairwise(times))
            areas.append(Audpc(plot, times, sum(steps), "ok"))
    return areas
