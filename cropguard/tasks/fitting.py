"""Training a recipe into a run folder."""

import logging
from pathlib import Path
from typing import Any

import torch
import yaml

from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.source import Inventory, Source
from cropguard.data.training_record import ALSO_LEARNT
from cropguard.errors import UsageError
from cropguard.io.files import write_text
from cropguard.runs.checkpoints import KEY, read_checkpoint
from cropguard.runs.folder import open_run, read_record
from cropguard.runs.model_lookup import LAST
from cropguard.tasks.recipe import Recipe, task_classes
from cropguard.tasks.trainer import HARDWARE_OPTIONS, train

log = logging.getLogger(__name__)

_KEPT_DATA = (
    "augment",
    "balance",
    "batch_size",
    "train_scale",
    "epoch_size",
    "min_epoch_size",
    "real_finish",
    "views",
    "backgrounds",
    "unlabelled",
)


def fit(
    recipe: Recipe, output: Path | None = None, resume: bool = False, ckpt_path: Path | None = None
) -> Path:
    """Returns the run's folder, with config.yaml, manifest.csv, metrics.csv, best.ckpt and last.ckpt."""
    model_class, _, data_class = task_classes(recipe.settings["task"])
    identity = run_identity(recipe)
    if ckpt_path:
        ckpt_path = Path(ckpt_path, LAST) if Path(ckpt_path).is_dir() else Path(ckpt_path)
        identity["ckpt_path"] = ckpt_path.resolve()
        _check_training_on(recipe, ckpt_path, model_class.kind)
    with open_run(model_class.kind, output, identity, resume) as run:
        if run.finished:
            return run.folder
        if ckpt_path and (split := ckpt_path.with_name(MANIFEST)).exists():
            # A new split would put photos that the checkpoint learnt from into the test set.
            log.info("Keeping the photos and the split of %s.", split)
            run.write_once(MANIFEST, Manifest.load(split).save)
            if (extras := ckpt_path.with_name(ALSO_LEARNT)).exists():
                run.write_once(ALSO_LEARNT, lambda path: write_text(path, extras.read_text(encoding="utf-8")))
        data = data_class.for_run(recipe.data, run, recipe.seed)
        run.write_once("config.yaml", lambda path: write_text(path, _as_yaml(recipe)))
        torch.manual_seed(recipe.seed)
        task = model_class(**data.model_arguments(), **recipe.model)
        if ckpt_path and read_checkpoint(ckpt_path, task.kind)[KEY]["spec"] != task.spec:
            raise UsageError(
                f"{ckpt_path} was trained with another network, image size or set of classes. "
                "Give --config the config.yaml of its run."
            )
        train(task, data, run.folder, recipe.trainer, seed=recipe.seed, ckpt_path=ckpt_path)
        return run.folder


def _check_training_on(recipe: Recipe, ckpt_path: Path, kind: str) -> None:
    """The checkpoint brings its own optimiser and photos, and a forgotten --config must change nothing."""
    done, wanted = read_checkpoint(ckpt_path, kind).get("epoch", 0) + 1, recipe.trainer["max_epochs"]
    if wanted is not None and 0 <= wanted <= done:
        raise UsageError(f"{ckpt_path} has had {done} epochs. Give --trainer.max_epochs more than that.")
    earlier = read_record(ckpt_path.parent).get("settings", recipe.settings)
    kept = [("model", name) for name in recipe.settings["model"]] + [("data", name) for name in _KEPT_DATA]
    for section, name in kept + [("data", "root")] * (recipe.data.root != Source.root):
        if (before := earlier[section].get(name)) != recipe.settings[section].get(name):
            raise UsageError(
                f"--ckpt_path keeps its run's {section}.{name}, {before}. Give --config its config.yaml, "
                "or use --model.start to take its weights alone."
            )


def run_identity(recipe: Recipe) -> dict[str, object]:
    """The settings and photos that a resumed run must repeat. It may move to other hardware."""
    trainer = {key: value for key, value in recipe.settings["trainer"].items() if key not in HARDWARE_OPTIONS}
    return {**recipe.settings, "trainer": trainer, "photos": inventory_fingerprint(recipe.data)}


def inventory_fingerprint(data: Any) -> object:
    return (Inventory(data) if isinstance(data, Source) else data).fingerprint()


def _as_yaml(recipe: Recipe) -> str:
    return yaml.safe_dump(recipe.settings, sort_keys=False, allow_unicode=True)
