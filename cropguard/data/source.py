"""From the user's folder or CSV to a manifest."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from pathlib import Path

from cropguard.data.labels.class_map import new_names
from cropguard.data.labels.entry import Entry
from cropguard.data.labels.folders import LAYOUT
from cropguard.data.labels.layouts import Labelled, discover, find_manifest, one_spelling
from cropguard.data.labels.presets import preset_classes
from cropguard.data.manifest import Manifest, Row
from cropguard.data.split.grouping import Grouping, group_entries
from cropguard.errors import UsageError
from cropguard.io.files import fingerprint
from cropguard.wording import counted, some

__all__ = ["Entry", "Source"]

log = logging.getLogger(__name__)

SPLITTING = ("val", "test", "split_seed", "grouping")


@dataclass(frozen=True)
class Source:
    """Where the labelled photos are, and how to split them.

    Args:
        root: Class folders, train/val/test folders, a labels CSV, or an earlier stage's output.
        val: Share of the photos to validate on, where the data has no validation set of its own.
        test: Share of the photos to test on, where the data has no test set of its own.
        split_seed: Seed of the split.
        preset: Classes to keep: plantvillage (all), plantvillage-17 (tomato, maize and potato), or one crop,
            such as tomato, maize or cucumber.
        grouping: What stays on one side of the split: all (copies, known leaves or plots, and likely other
            shots of one leaf), known (without those guesses), copies, or none (a random split, which leaks).
        folds: Number of grouped folds. One is the test set, or the validation set if the data has a test set.
        fold: The fold to hold out, from 0.
        group_by: The CSV column whose values are never split, such as site. By default the first of group,
            plot, plant and leaf.
        hold_out: The CSV rows to test on, as COLUMN=VALUE or COLUMN=VALUE,VALUE, such as site=North.
        also: More datasets to learn from, such as '[lab, field]'. Each is split and scored on its own.
        class_map: A YAML file of `New name: [names in the data]`, or public for PlantVillage and PlantDoc.
    """

    root: Path = Path("data")
    val: float = 0.15
    test: float = 0.15
    split_seed: int = 0
    preset: str | None = None
    grouping: Grouping = "all"
    folds: int | None = None
    fold: int = 0
    group_by: str | None = None
    hold_out: str | None = None
    also: tuple[Path, ...] = ()
    class_map: str | None = None

    def entries(self) -> list[Entry]:
        """The real photos and their labels, before any is read or split. One class is enough."""
        if self.also:
            return self._in_preset([entry for part in self._parts() for entry in part.entries()])
        if path := find_manifest(self._root):
            rows = self._stored_rows(path)
            return [Entry(row.path, row.label, row.split, row.group) for row in rows if row.origin == "real"]
        return self._in_preset(self._renamed(discover(self._root, self.group_by, self.hold_out)))

    def source(self) -> "Source":
        """Without the options that a subclass adds."""
        return Source(**{field.name: getattr(self, field.name) for field in fields(Source)})

    def fingerprint(self) -> str:
        """Of the photos and their labels. Empty if they cannot be listed: `manifest` then says why."""
        try:
            entries = self.entries()
        except UsageError:
            return ""
        return fingerprint((entry.path for entry in entries), entries)

    def manifest(self) -> Manifest:
        """Every usable photo, with its group and split. What is left out is logged."""
        self._check_options()
        manifest = Manifest(self._rows(alone=not self.also))
        trained = {row.label for row in manifest.select("train")}
        if len(trained) < 2:
            raise UsageError(
                f"Training needs two classes, and {self.root} leaves {some(trained) or 'none'} to train on. "
                "Add training photos of other leaves, plants or plots than the test photos show."
            )
        if untrained := set(manifest.classes) - trained:
            log.warning(
                "These classes have no training photos, so cannot be learnt: %s.", some(sorted(untrained))
            )
        sizes = Counter(row.split for row in manifest)
        log.info(
            "%s of %d classes in %s: %d train, %d validation, %d test.",
            counted(len(manifest), "photo"),
            len(manifest.classes),
            counted(len({row.group for row in manifest}), "group"),
            *(sizes[split] for split in ("train", "val", "test")),
        )
        return manifest

    @property
    def _root(self) -> Path:
        return Path(self.root).expanduser()

    def _parts(self) -> list["Source"]:
        roots = [Path(root).expanduser() for root in (self.root, *self.also)]
        if len({root.resolve() for root in roots}) < len(roots):
            raise UsageError("--data.root and --data.also name one dataset twice. Name each once.")
        return [replace(self, root=root, also=(), preset=None) for root in roots]

    def _rows(self, alone: bool) -> list[Row]:
        if self.also:
            from cropguard.data.split.joining import combine

            return self._in_preset(combine({part.root: part._rows(alone) for part in self._parts()}))
        path = find_manifest(self._root)
        return self._kept_split(path) if path else self._new_split(alone)

    def _renamed(self, photos: list[Labelled]) -> list[Labelled]:
        if not self.class_map:
            return photos
        names = new_names(self.class_map, (photo.label for photo in photos))
        return [replace(photo, label=names[photo.label]) for photo in photos]

    def _in_preset(self, photos: list[Labelled]) -> list[Labelled]:
        kept = preset_classes(self.preset, {photo.label for photo in photos})
        return [photo for photo in photos if photo.label in kept]

    def _check_options(self) -> None:
        if self.folds is not None and self.folds < 2:
            raise UsageError("--data.folds must be 2 or more.")
        if not 0 <= self.fold < (self.folds or 1):
            raise UsageError("--data.fold counts from 0, and must be below --data.folds.")
        test = 1 / self.folds if self.folds else self.test
        if not (self.val >= 0 and test >= 0 and self.val + test < 1):
            raise UsageError(
                f"--data.val ({self.val:g}) and --data.test ({test:g}) are shares, such as 0.15. "
                "Neither may be negative, and together they must be below 1."
            )

    def _new_split(self, alone: bool) -> list[Row]:
        # Imported here, so that `--help` and a stored manifest do not wait for them.
        from cropguard.data.similar.search import survey
        from cropguard.data.split.splitting import split_groups

        entries = self.entries()
        if alone and len(labels := {entry.label for entry in entries}) < 2:
            raise UsageError(
                f"{self.root} has only one class, {some(labels)}, and training needs two. {LAYOUT}"
            )
        paths, guess = [entry.path for entry in entries], self.grouping == "all"
        found = survey(paths, [entry.label for entry in entries], bursts=guess)
        self._report_unreadable([found.unreadable[index] for index in sorted(found.unreadable)], entries)
        groups = group_entries(entries, found, self.grouping)
        return split_groups(
            groups,
            val=self.val,
            test=self.test,
            seed=self.split_seed,
            folds=self.folds,
            fold=self.fold,
            in_runs=guess,
        )

    def _stored_rows(self, path: Path) -> list[Row]:
        rows = one_spelling(Manifest.load(path).rows)  # it may have been edited by hand
        return self._in_preset(self._renamed(rows))

    def _kept_split(self, path: Path) -> list[Row]:
        if self.folds or self.hold_out or self.group_by:
            raise UsageError(
                f"{path} already has its split. Use --data.folds, --data.hold_out and --data.group_by "
                "on the original photos."
            )
        if not self.also and (
            unused := [name for name in SPLITTING if getattr(self, name) != getattr(Source, name)]
        ):
            log.warning("%s already has its split, so --data.%s does not apply.", path, unused[0])
        rows = self._stored_rows(path)
        missing = {row.path: f"{row.path}: no such file." for row in rows if not row.path.is_file()}
        real = [row for row in rows if row.origin == "real"]
        if real and all(row.path in missing for row in real):
            raise UsageError(f"The photos that {path} lists are gone, such as {real[0].path}. Put them back.")
        self._report_unreadable(list(missing.values()), rows)
        return [row for row in rows if row.path not in missing]

    def _report_unreadable(self, messages: list[str], listed: Collection[object]) -> None:
        if len(messages) == len(listed):
            raise UsageError(f"None of the photos in {self.root} can be read. For example, {messages[0]}")
        if messages:
            log.warning(
                "Left out %s:\n  %s", counted(len(messages), "unreadable file"), "\n  ".join(messages)
            )
