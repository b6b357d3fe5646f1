"""Keeping a model that training builds on from having seen the new held-out photos."""

import logging
from pathlib import Path

from cropguard.data.entry import counted
from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.similar import unlike
from cropguard.errors import UsageError

log = logging.getLogger(__name__)


def refuse_learnt(checkpoint: Path, manifest: Manifest) -> None:
    if not (stored := checkpoint.with_name(MANIFEST)).exists():
        log.warning(
            "%s has no manifest beside it, so is not checked for your held-out photos.", checkpoint.name
        )
        return
    learnt = [row.source or row.path for row in Manifest.load(stored).select("train")]
    held_out = [row.source or row.path for row in manifest if row.split != "train"]
    unseen = set(unlike(held_out, [path for path in learnt if path.is_file()]))
    if leaked := [path for index, path in enumerate(held_out) if index not in unseen and path.is_file()]:
        raise UsageError(
            f"{checkpoint} learnt from {counted(len(leaked), 'photo')} held out here, such as {leaked[0]}. "
            f"Give --data.root its split, {stored}, and add any new photos with --data.also."
        )
