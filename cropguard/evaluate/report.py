"""report.html: a classifier's scores, curves, confusions and worst errors, in one file."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from cropguard.data.manifest import Row
from cropguard.data.photo.reading import read_for_model
from cropguard.evaluate.calibration import reliability
from cropguard.evaluate.metrics import wilson
from cropguard.io.files import read_csv
from cropguard.io.pages import inline, inline_photo, write_page
from cropguard.nn.heat import with_heat
from cropguard.nn.inference import InferenceGraph
from cropguard.nn.statuses import STATUSES
from cropguard.progress import track

REPORT = "report.html"
WORST, THUMBNAIL = 12, 256
BLUE, ORANGE = "#0072B2", "#D55E00"


def write_report(
    folder: Path,
    checkpoint: Path,
    graph: InferenceGraph,
    rows: Sequence[Row],
    probabilities: NDArray[Any],
    statuses: NDArray[Any],
    scores: Mapping[str, Any],
) -> None:
    confidence, is_right = probabilities.max(axis=1), np.array(scores["is_right"])
    worst = [index for index in np.argsort(-confidence, kind="stable") if not is_right[index]][:WORST]
    errors = [
        _error(graph, rows[index], probabilities[index], scores["classes"])
        | {"status": STATUSES[statuses[index]]}
        for index in track(worst, "Drawing heat maps", len(worst))
    ]
    shown = [index for index, name in enumerate(scores["classes"]) if name in scores["per_class"]]
    write_page(
        folder / REPORT,
        "cropguard.evaluate",
        model=checkpoint.resolve().parent.name if checkpoint.suffix == ".ckpt" else checkpoint.stem,
        split="validation" if rows[0].split == "val" else "test",
        scores=scores,
        confusion=np.array(scores["confusion"])[np.ix_(shown, shown)].tolist(),
        errors=errors,
        unsure_below=float(graph.refusals.unsure_below),
        calibration_photos=int(graph.refusals.photos),
        plots=_plots(checkpoint.with_name("metrics.csv"), reliability(confidence, is_right)),
    )


def _error(
    graph: InferenceGraph, row: Row, probabilities: NDArray[Any], classes: list[str]
) -> dict[str, Any]:
    photo, best = read_for_model(row.path, graph.image_size), int(probabilities.argmax())
    image = graph.resize(torch.tensor(photo)[None].permute(0, 3, 1, 2))
    pictures = [inline_photo(pixels, THUMBNAIL) for pixels in (photo, with_heat(photo, graph, image, best))]
    confidence = float(probabilities[best])
    return {"row": row, "answer": classes[best], "confidence": confidence, "pictures": pictures}


def _plots(history: Path, bins: list[dict[str, float]]) -> str:
    epochs = read_csv(history) if history.exists() else []
    figure = Figure(figsize=(11.5 if epochs else 4, 3.3), layout="constrained")
    *curves, last = figure.subplots(1, 3 if epochs else 1, squeeze=False)[0]
    for axes, name in zip(curves, ("loss", "accuracy"), strict=False):
        _draw_curves(axes, epochs, name)
    _draw_reliability(last, bins)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
    figure.savefig(drawn := io.BytesIO(), format="svg", metadata={"Date": None})
    return inline(drawn.getvalue(), "svg+xml")


def _draw_curves(axes: Axes, epochs: list[dict[str, str]], name: str) -> None:
    for part, label, colour in (("train", "training", ORANGE), ("val", "validation", BLUE)):
        column = f"{part}_{name}"
        if points := [(int(it["epoch"]), float(it[column])) for it in epochs if it.get(column)]:
            axes.plot(*zip(*points, strict=True), "o-", markersize=3, color=colour, label=label)
            axes.legend(frameon=False)
    axes.set(title=name.capitalize(), xlabel="Epoch")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if name == "accuracy":
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def _draw_reliability(axes: Axes, bins: list[dict[str, float]]) -> None:
    axes.plot((0, 1), (0, 1), color="0.5", linewidth=1, linestyle="--")
    for it in bins:
        interval = wilson(it["accuracy"] * it["photos"], it["photos"])
        axes.plot([it["confidence"]] * 2, interval, color=BLUE, alpha=0.4)
        axes.plot(it["confidence"], it["accuracy"], "o", color=BLUE)
    axes.set(title="Reliability (95% intervals)", xlabel="Confidence", ylabel="Share right")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
