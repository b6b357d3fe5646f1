"""A comparison's config: rows of recipes with overrides, and how often to train each."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from jsonargparse import ArgumentError, ArgumentParser

from cropguard.errors import UsageError
from cropguard.recipes import DEFAULT, FOLDER, find_recipe, read_recipe
from cropguard.tasks.recipe import DEFAULT_TASK, Recipe, load_recipe
from cropguard.wording import option

log = logging.getLogger(__name__)

Classical = Literal["svm", "knn", "adaboost"]
ScoredSplit = Literal["val", "test"]
SECTIONS = ("model", "data", "trainer")


@dataclass(frozen=True, kw_only=True)
class Overrides:
    recipe: str | None = None
    model: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    trainer: dict[str, Any] = field(default_factory=dict)

    def dotted(self) -> dict[str, Any]:
        return {f"{name}.{key}": value for name in SECTIONS for key, value in getattr(self, name).items()}


@dataclass(frozen=True, kw_only=True)
class RowConfig(Overrides):
    name: str
    classical: Classical | None = None
    published: float | None = None


@dataclass(frozen=True, kw_only=True)
class TableConfig(Overrides):
    rows: list[RowConfig]
    score_on: ScoredSplit = "val"
    seeds: list[int] = field(default_factory=lambda: [0])


@dataclass(frozen=True)
class Variant:
    name: str
    recipe: Recipe
    classical: Classical | None  # then only the recipe's data is used
    published: float | None  # a paper's accuracy, in percent


@dataclass(frozen=True)
class Table:
    name: str
    variants: Sequence[Variant]
    score_on: ScoredSplit
    seeds: Sequence[int]

    def repeats(self, variant: Variant) -> Iterator[tuple[int, int]]:
        """Each seed with each fold."""
        return ((seed, fold) for seed in self.seeds for fold in range(variant.recipe.data.folds or 1))


def packaged_tables() -> list[str]:
    return sorted(path.name for path in (FOLDER / "tables").glob("*.yaml"))


def load_table(
    name: str | Path,
    overrides: Mapping[str, Any] | None = None,
    *,
    score_on: ScoredSplit | None = None,
    seeds: Sequence[int] | None = None,
    rows: Sequence[str] | None = None,
) -> Table:
    """A row's settings are its recipe's, then the table's, then the dotted `overrides`, then its own.

    `rows` keeps the rows of those names, in that order.
    """
    path = find_recipe(name)
    config = _read(path)
    config = replace(config, score_on=score_on or config.score_on, seeds=list(seeds or config.seeds))
    by_name = {row.name: row for row in config.rows}
    if unknown := [row for row in rows or () if row not in by_name]:
        raise UsageError(f"{path.name} has no row called {unknown[0]}. Its rows are: {'; '.join(by_name)}.")
    names = rows or [row.name for row in config.rows]
    if len(set(names)) < len(names):
        raise UsageError(f"Two rows of {path.name} have the same name. Give each its own.")
    if not config.seeds or min(config.seeds) < 0 or len(set(config.seeds)) < len(config.seeds):
        raise UsageError("The seeds must be different numbers from 0 up, such as [0, 1, 2].")
    variants = [_variant(by_name[row], config, overrides or {}, path.parent) for row in names]
    return Table(path.stem, variants, config.score_on, config.seeds)


def _read(path: Path) -> TableConfig:
    content = read_recipe(path)
    if not content.get("rows"):
        raise UsageError(
            f"{path.name} has no `rows:` to compare. The packaged tables are: {', '.join(packaged_tables())}."
        )
    for part in (content, *(content["rows"] if isinstance(content["rows"], list) else ())):
        for key in [key for key in part if part[key] is None] if isinstance(part, dict) else ():
            del part[key]  # the parser would put null in place of the default
    parser = ArgumentParser(exit_on_error=False)
    parser.add_class_arguments(TableConfig, "table")
    try:
        config: TableConfig = parser.instantiate(parser.parse_object({"table": content})).table
    except ArgumentError as error:
        raise UsageError(f"{path}: {error}") from error
    return config


def _variant(row: RowConfig, table: TableConfig, overrides: Mapping[str, Any], folder: Path) -> Variant:
    own = row.dotted()
    for key in sorted(own.keys() & overrides.keys()):
        log.info("%s keeps its own %s: %s.", row.name, key, own[key])
    name = row.recipe or table.recipe or DEFAULT
    source = folder / name if (folder / name).is_file() else name
    try:
        if read_recipe(source).get("task", DEFAULT_TASK) != DEFAULT_TASK:
            raise UsageError(f"{name} does not train a classifier, and only classifiers are compared.")
        recipe = load_recipe(source, {"trainer.devices": 1, **table.dotted(), **overrides, **own})
    except UsageError as error:
        raise UsageError(f"Row {row.name}: {error}") from error
    devices = recipe.trainer["devices"]
    if str(len(devices) if isinstance(devices, list) else devices) != "1" or recipe.trainer["num_nodes"] != 1:
        raise UsageError(f"A comparison trains on one device. Set {option('trainer.devices')} to 1 or '[N]'.")
    if recipe.data.fold:
        raise UsageError(f"A comparison runs every fold. Leave out {option('data.fold')}.")
    return Variant(row.name, recipe, row.classical, row.published)
