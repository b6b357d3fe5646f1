"""A recipe: a task's `model`, `data` and `trainer` settings, in LightningCLI's syntax."""

import pkgutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import ArgumentError, ArgumentParser, Namespace
from lightning import Trainer

from cropguard.data.source import Source
from cropguard.errors import UsageError
from cropguard.recipes import DEFAULT, read_recipe
from cropguard.tasks.trainer import DEFAULTS

# A recipe's `task` names its LightningModule, the dataclass of its --data options, and its DataModule.
TASKS = {
    "classification": (
        "cropguard.tasks.classifier.module.Classifier",
        "cropguard.data.modules.photos.PhotoOptions",
        "cropguard.data.modules.photos.PhotoDataModule",
    ),
    "segmentation": (
        "cropguard.tasks.segmenter.module.Segmentation",
        "cropguard.data.modules.masks.MaskOptions",
        "cropguard.data.modules.masks.MaskDataModule",
    ),
}
DEFAULT_TASK = "classification"
FROM_DATA = {"classes", "image_size", "segmentation"}  # the model's arguments that its DataModule supplies


@dataclass(frozen=True)
class Recipe:
    settings: dict[str, Any]  # plain values: what config.yaml holds
    model: dict[str, Any]
    data: Any
    trainer: dict[str, Any]

    @property
    def seed(self) -> int:
        return int(self.settings["seed_everything"])

    @classmethod
    def from_parsed(cls, parser: ArgumentParser, parsed: Namespace) -> "Recipe":
        plain = yaml.safe_load(parser.dump(parsed, skip_unset=False))
        if not 0 <= parsed.seed_everything < 2**32:
            raise UsageError("--seed must be from 0 to 4294967295.")
        if (
            max(
                parsed.trainer.max_steps,
                -1 if parsed.trainer.max_epochs is None else parsed.trainer.max_epochs,
            )
            < 0
        ):
            raise UsageError(
                "The learning rate's schedule needs a length. Give trainer.max_epochs or max_steps."
            )
        built = parser.instantiate(parsed)
        settings = {key: plain[key] for key in ("task", "seed_everything", "model", "data", "trainer")}
        return cls(settings, dict(vars(built.model)), built.data, dict(vars(built.trainer)))

    def changed(self, overrides: Mapping[str, Any]) -> "Recipe":
        return _parse(self.settings, overrides)

    def on(self, stage: Path) -> "Recipe":
        """On an earlier stage's output, whose classes and split are already chosen."""
        return self.changed({"data": asdict(Source()) | {"root": str(stage)}})


def task_classes(task: object) -> tuple[Any, ...]:
    if not isinstance(task, str) or task not in TASKS:
        raise UsageError(f"There is no task called {task}. Choose from: {', '.join(TASKS)}.")
    return tuple(pkgutil.resolve_name(path) for path in TASKS[task])


def add_trainer_arguments(parser: ArgumentParser) -> None:
    """`--trainer.*`. The parsed values stay a namespace of Trainer's arguments, for `make_trainer`."""
    parser.add_class_arguments(Trainer, "trainer", instantiate=False, skip={"default_root_dir"})
    parser.set_defaults({f"trainer.{name}": value for name, value in DEFAULTS.items()})


def add_recipe_arguments(parser: ArgumentParser, task: str) -> None:
    model_class, options_class, _ = task_classes(task)
    parser.add_argument("--task", default=task, choices=[task], help="What is trained. Set it in the recipe.")
    parser.add_argument("--seed_everything", "--seed", type=int, default=0, help="Seed of the training.")
    parser.add_class_arguments(model_class, "model", instantiate=False, skip=set(FROM_DATA))
    parser.add_class_arguments(options_class, "data")
    add_trainer_arguments(parser)
    parser.set_defaults({"trainer.max_epochs": 12})


def load_recipe(name: str | Path = DEFAULT, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """`overrides` are nested like the YAML, or dotted: {"data.root": "photos", "trainer.max_epochs": 2}."""
    return _parse(read_recipe(name), overrides or {})


def _parse(settings: Mapping[str, Any], overrides: Mapping[str, Any]) -> Recipe:
    parser = ArgumentParser(exit_on_error=False)
    add_recipe_arguments(parser, settings.get("task", DEFAULT_TASK))
    try:
        parsed = parser.parse_object(dict(overrides), namespace=parser.parse_object(dict(settings)))
    except ArgumentError as error:
        raise UsageError(str(error)) from error
    return Recipe.from_parsed(parser, parsed)
