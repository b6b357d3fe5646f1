"""Scoring a checkpoint on validation or test photos."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cropguard.checkpoints import load_classifier
from cropguard.data.datamodule import PhotoDataModule, PhotoOptions
from cropguard.data.manifest import MANIFEST, Manifest, Split
from cropguard.data.source import Source
from cropguard.errors import UsageError
from cropguard.evaluate.metrics import classification_scores
from cropguard.evaluate.unseen import unseen_rows
from cropguard.files import write_csv, write_json
from cropguard.models import find_model
from cropguard.runs import open_run
from cropguard.tasks.scoring import probabilities_of

SCORES = "scores.json"
PREDICTIONS = "predictions.csv"


@dataclass(frozen=True)
class Scored:
    folder: Path
    scores: dict[str, Any]  # `classification_scores`, and for each photo its `groups` and `is_right`


def score(
    model: Path | None = None,
    split: Split = "test",
    *,
    other: Source | None = None,
    batch_size: int = PhotoOptions.batch_size,
    workers: int | None = None,
    trainer: Mapping[str, Any] | None = None,
    output: Path | None = None,
    resume: bool = False,
) -> Scored:
    """On the model's own split, or on the photos of `other` that it has not learnt from."""
    checkpoint = find_model(model)
    identity = {"model": checkpoint.resolve(), "data": other and other.root}
    with open_run("validate" if split == "val" else split, output, identity, resume) as run:

        def write_rows(path: Path) -> None:
            own = Manifest.load(stored) if (stored := checkpoint.parent / MANIFEST).exists() else None
            if other is None and own is not None:
                rows = own.select(split)
            else:
                rows = unseen_rows(other or Source(), split, spec["classes"], own)
            if not rows:
                raise UsageError(f"There are no {split} photos to score. Give --data.root other photos.")
            Manifest(rows).save(path)

        if not run.finished:
            graph, spec = load_classifier(checkpoint)
            manifest = Manifest.load(run.write_once(MANIFEST, write_rows))
            options = PhotoOptions(image_size=spec["image_size"], batch_size=batch_size, workers=workers)
            photos = PhotoDataModule(options, manifest, spec["classes"])
            probabilities = probabilities_of(graph.for_speed(), photos, manifest.rows, trainer or {})
            run.write_once(
                SCORES, lambda path: _write(path, manifest, spec["classes"], probabilities.numpy())
            )
    return Scored(run.folder, json.loads((run.folder / SCORES).read_text(encoding="utf-8")))


def _write(path: Path, manifest: Manifest, classes: list[str], probabilities: Any) -> None:
    predicted = probabilities.argmax(axis=1)
    truth = [classes.index(row.label) for row in manifest]
    groups = [row.group for row in manifest]
    write_csv(
        path.with_name(PREDICTIONS),
        ("path", "label", "predicted", "confidence"),
        (
            {
                "path": row.path,
                "label": row.label,
                "predicted": classes[best],
                "confidence": f"{each[best]:.6f}",
            }
            for row, best, each in zip(manifest, predicted, probabilities, strict=True)
        ),
    )
    scores = classification_scores(truth, predicted, classes, groups)
    write_json(path, scores | {"groups": groups, "is_right": (predicted == truth).tolist()})
