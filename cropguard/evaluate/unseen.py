"""Which photos a model may be scored on: of its own classes, and not ones that it learnt from."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

from cropguard.data.content import contents_of
from cropguard.data.following import as_they_are_now
from cropguard.data.labels.class_names import match_classes
from cropguard.data.manifest import MANIFEST, SPLIT_NAMES, Manifest, Row, Split
from cropguard.data.similar.linking import Groups
from cropguard.data.similar.search import survey
from cropguard.data.source import Inventory, Source
from cropguard.errors import UsageError
from cropguard.runs.folder import read_record
from cropguard.tasks.classifier.module import Classifier
from cropguard.wording import counted, option, some

log = logging.getLogger(__name__)


def own_rows(split: Split, model: Classifier, checkpoint: Path) -> list[Row]:
    """Its run's `split`, wherever those photos now are, and under the labels that they now have."""
    if not (stored := checkpoint.with_name(MANIFEST)).exists():
        raise UsageError(f"{checkpoint.name} has no split beside it. Give {option('data.root')} new photos.")
    manifest = Manifest.load(stored)
    if not (held := manifest.select(split)):
        raise UsageError(f"There are no {split} photos to score. Give {option('data.root')} other photos.")
    if not (rows := as_they_are_now(held, manifest, _source_of_format_1(checkpoint.parent))):
        raise UsageError(
            f"Its {SPLIT_NAMES[split]} photos have moved or changed, such as {held[0].original}. Give "
            f"{option('data.root')} their new place: those that it learnt from are then left out."
        )
    return _of_known_classes(rows, model.classes)


def other_rows(source: Source, split: Split, model: Classifier, checkpoint: Path) -> list[Row]:
    """Other data's `split` if it has one, else all of it."""
    entries = source.entries()
    entries = [entry for entry in entries if entry.split == split] or entries
    rows = _of_known_classes([entry.as_row(entry.group or "", split) for entry in entries], model.classes)
    paths = [row.path for row in rows]
    found, contents = survey(paths, [""] * len(paths), bursts=False), contents_of(paths)
    for index in sorted(found.unreadable):
        log.warning("Left out %s", found.unreadable[index])
    copies, stored = Groups(len(paths), found.copies), checkpoint.with_name(MANIFEST)
    # Its own photos' bursts were found when they were split.
    groups = {
        row.content or row.path: row.group for row in (Manifest.load(stored) if stored.exists() else ())
    }
    rows = [
        replace(
            row,
            content=contents[row.path],
            group=groups.get(contents[row.path])
            or groups.get(row.path)
            or row.group
            or str(copies.find(index)),
        )
        for index, row in enumerate(rows)
        if index not in found.unreadable
    ]
    seen = set(model.record.met(rows, [other for other in ("train", "val", "test") if other != split]))
    if seen:
        kept_apart = " or keeps for its test" * (split == "val")
        log.warning(
            "Left out %s that the model learnt from%s, with their copies and other photos of their leaves, "
            "plants or plots.",
            *(counted(len(seen), "photo"), kept_apart),
        )
    if len(seen) == len(rows):
        raise UsageError(
            f"{source.root} has no photos that are new to the model. Give {option('data.root')} others."
        )
    return [row for row in rows if row not in seen]


def _of_known_classes(rows: list[Row], classes: Sequence[str]) -> list[Row]:
    """Under the model's names."""
    names = match_classes({row.label for row in rows}, classes)
    unmatched = Counter(row.label for row in rows if row.label not in names)
    if not names:
        raise UsageError(
            f"No class of these photos ({some(unmatched)}) has the name of one of the model's "
            f"({some(classes)}). Rename the folders or labels, or give {option('data.class_map')}."
        )
    if unmatched:
        listed = ", ".join(f"{name} ({counted(count, 'photo')})" for name, count in unmatched.items())
        log.warning("Not scored, because the model has no class of that name: %s.", listed)
    return [replace(row, label=names[row.label]) for row in rows if row.label in names]


def _source_of_format_1(run: Path) -> Source | None:
    """Such a run knows its photos by their paths alone."""
    record = read_record(run)
    if record.get("format") != 1 or "data" not in (settings := record["settings"]):
        return None
    options = {it.name: settings["data"][it.name] for it in fields(Source) if it.name in settings["data"]}
    source = Source(**options)
    with suppress(UsageError):
        if Inventory(source).fingerprint().in_format_1() != settings.get("photos"):
            log.warning(
                "The photos of %s have been touched since, and it knows them only by name. If they were "
                "renumbered, this score may include training photos: train again.",
                run,
            )
        return source
    return None
