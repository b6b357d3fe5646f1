"""A comparison as a picture: each row's accuracy, and its gain over the first row."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from cropguard.evaluate.compare.statistics import Estimate
from cropguard.evaluate.compare.summary import Result
from cropguard.io.files import atomic

PRETRAINED, SCRATCH = "#0072B2", "#D55E00"  # told apart by colour-blind readers too


def plot_results(results: Sequence[Result], title: str, path: Path) -> None:
    figure = Figure(figsize=(10, 1.7 + 0.42 * len(results)), layout="constrained")
    figure.suptitle(title, x=0.01, ha="left", fontweight="bold", parse_math=False)
    scores, gains = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    for place, result in enumerate(results):
        _draw(scores, place, result.accuracy, result.pretrained, 1)
        if result.published is not None:
            scores.plot(result.published / 100, place, "x", color="0.35", label="published, on its own data")
        if result.gain:
            _draw(gains, place, result.gain, result.pretrained, 100)
        else:
            note = "reference" if result.is_reference else "not paired"
            gains.text(0, place, note, ha="center", va="center", color="0.35", backgroundcolor="white")
    names = [textwrap.fill(result.name, 36) for result in results]
    scores.set_yticks(range(len(results)), names, parse_math=False)
    scores.set(ylim=(len(results) - 0.5, -0.5), xlabel="Accuracy (bars are 95% intervals)")
    scores.set_xlim(max(scores.get_xlim()[0], -0.01), min(scores.get_xlim()[1], 1.01))
    scores.xaxis.set_major_formatter(PercentFormatter(1))
    gains.margins(x=0.15)
    gains.axvline(0, color="0.35", linewidth=1)
    gains.set_xlabel("Points gained over the first row")
    for axes in (scores, gains):
        axes.grid(color="0.92")
        axes.tick_params(left=False)
        axes.spines[["top", "right", "left"]].set_visible(False)
    handles, labels = scores.get_legend_handles_labels()
    legend = dict(zip(labels, handles, strict=True))
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=3, frameon=False)
    with atomic(path) as partial:
        figure.savefig(partial, dpi=130)


def _draw(axes: Axes, place: int, estimate: Estimate, pretrained: bool, scale: float) -> None:
    colour, marker, label = (PRETRAINED, "o", "pretrained") if pretrained else (SCRATCH, "s", "from scratch")
    axes.plot([scale * estimate.low, scale * estimate.high], [place, place], color=colour, linewidth=2)
    axes.plot(scale * estimate.value, place, marker, color=colour, label=label)
