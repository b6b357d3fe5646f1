"""Which photos a model has learnt from: its training rows, its extra photos, and those of its forebears."""

import json
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.similar.search import unlike
from cropguard.errors import UsageError
from cropguard.io.files import write_text
from cropguard.wording import counted

log = logging.getLogger(__name__)

ALSO_LEARNT = "also-learnt.json"


def also_learnt(run: Path) -> set[Path]:
    """The photos that its manifest does not list."""
    file = run / ALSO_LEARNT
    return set(map(Path, json.loads(file.read_bytes()))) if file.exists() else set()


def record_learnt(run: Path, manifest: Manifest, extras: Iterable[Path], forebears: Sequence[Path]) -> None:
    """`forebears` are the checkpoints of its start and its teacher."""
    listed = {row.source or row.path for row in manifest}
    photos = also_learnt(run).union(extras, *map(_learnt, forebears)) - listed
    if photos:
        write_text(run / ALSO_LEARNT, json.dumps(sorted(map(str, photos)), indent=0))


def refuse_learnt(checkpoint: Path, manifest: Manifest) -> None:
    """A model that training builds on must not have seen the new held-out photos."""
    if not (stored := checkpoint.with_name(MANIFEST)).exists():
        log.warning("%s has no manifest, so is not checked for your held-out photos.", checkpoint.name)
        return
    # What it held out itself is no leak, even where its split let copies through.
    its_own = {row.source or row.path for row in Manifest.load(stored) if row.split != "train"}
    held_out = [row.source or row.path for row in manifest if row.split != "train"]
    if not (held_out := [path for path in held_out if path not in its_own and path.is_file()]):
        return
    learnt = sorted(_learnt(checkpoint))
    present = [path for path in learnt if path.is_file()]
    if gone := {(path.parent.name, path.name) for path in set(learnt) - set(present)}:
        log.warning("%s of %s have moved, so are checked by name alone.", counted(len(gone), "photo"), stored)
    unseen = {held_out[index] for index in unlike(held_out, present)}
    if leaked := [path for path in held_out if path not in unseen or (path.parent.name, path.name) in gone]:
        raise UsageError(
            f"{checkpoint} learnt from {counted(len(leaked), 'photo')} held out here, such as {leaked[0]}. "
            f"Give --data.root its split, {stored}, and add any new photos with --data.also."
        )


def _learnt(checkpoint: Path) -> set[Path]:
    stored = checkpoint.with_name(MANIFEST)
    rows = Manifest.load(stored).select("train") if stored.exists() else []
    return {row.source or row.path for row in rows} | also_learnt(checkpoint.parent)
