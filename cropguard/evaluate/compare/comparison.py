"""Training every row of a table over seeds and folds, into one resumable folder."""

import logging
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from cropguard.data.following import follow_moves
from cropguard.data.labels.layouts import find_manifest
from cropguard.data.manifest import MANIFEST, SPLIT_NAMES, Manifest
from cropguard.data.source import Inventory, Source
from cropguard.errors import CropGuardError, UsageError
from cropguard.evaluate.compare.plot import plot_results
from cropguard.evaluate.compare.summary import Result, summarise
from cropguard.evaluate.compare.table import Table, Variant
from cropguard.evaluate.compare.trial import Trial, classical_trial, network_trial
from cropguard.io.files import write_csv
from cropguard.runs.folder import Run, open_run
from cropguard.runs.model_lookup import LAST
from cropguard.tasks.classifier.module import Classifier
from cropguard.tasks.fitting import run_identity
from cropguard.tasks.recipe import Recipe
from cropguard.wording import counted, option

log = logging.getLogger(__name__)

TRIAL = "trial.json"


@dataclass(frozen=True)
class Comparison:
    folder: Path
    title: str
    results: list[Result]
    failed: list[str]  # names of rows


@dataclass(frozen=True)
class _Job:
    variant: Variant
    recipe: Recipe  # with this job's seed, on its stored split
    folder: Path


class _Unfinished(Exception):
    """Keeps the folder open to `resume`."""


def compare(table: Table, output: Path | None = None, resume: bool = False) -> Comparison:
    """Writes results.csv and results.png. A row that fails is left out, and stops no other."""
    for variant in table.variants:
        if not (root := variant.recipe.data.root).expanduser().exists():
            raise UsageError(
                f"Row {variant.name} reads {root}, which does not exist. Give {option('data.root')} your "
                "photos, or first make the folders that the table's own comments name."
            )
    inventories = {source: Inventory(source) for source in (v.recipe.data.source() for v in table.variants)}
    rows = [
        (v.name, v.classical, run_identity(v.recipe, inventories[v.recipe.data.source()]))
        for v in table.variants
    ]
    settings = {"rows": rows, "score_on": table.score_on, "seeds": table.seeds}
    with suppress(_Unfinished), open_run("compare", output, settings, resume) as run:
        for inventory in inventories.values():
            follow_moves(run, inventory.entries)
        jobs = _plan(table, run)
        failed = _run_jobs([job for job in jobs if not (job.folder / TRIAL).exists()], table)
        comparison = _report(table, jobs, failed, run.folder)
        if failed:
            raise _Unfinished
    return comparison


def _plan(table: Table, run: Run) -> list[_Job]:
    """Rows with the same photos share one stored split."""
    sources: dict[Source, int] = {}

    def on_stored_split(recipe: Recipe, fold: int) -> Recipe:
        source = replace(recipe.data.source(), fold=fold)
        if find_manifest(source.root.expanduser()) and not source.also:
            return recipe
        name = f"splits/{sources.setdefault(source, len(sources) + 1)}/{MANIFEST}"
        return recipe.on(run.write_once(name, lambda path: source.manifest().save(path)).parent.resolve())

    jobs = []
    for number, variant in enumerate(table.variants, start=1):
        name = "-".join([f"{number:02}", *re.findall(r"[a-z0-9]+", variant.name.lower())])[:60]
        for seed, fold in table.repeats(variant):
            recipe = on_stored_split(variant.recipe, fold).changed({"seed_everything": seed})
            repeat = f"seed-{seed}-fold-{fold}" if variant.recipe.data.folds else f"seed-{seed}"
            jobs.append(_Job(variant, recipe, run.folder / name / repeat))
    return jobs


def _run_jobs(jobs: list[_Job], table: Table) -> list[str]:
    manifest_of = cache(Source.manifest)
    for job in {(job.variant.name, job.recipe.data.source()): job for job in jobs}.values():
        _check(job, manifest_of(job.recipe.data.source()), table)
    failed: list[str] = []
    for number, job in enumerate(jobs, start=1):
        if job.variant.name in failed:
            continue
        log.info("Training %d of %d: %s, %s.", number, len(jobs), job.variant.name, job.folder.name)
        manifest = manifest_of(job.recipe.data.source())
        scored = manifest.select(table.score_on)
        try:
            if job.variant.classical:
                trial = classical_trial(job.variant.classical, job.recipe, manifest, scored)
            else:
                trial = network_trial(job.recipe, manifest, scored, job.folder)
        except CropGuardError as error:
            log.warning("%s failed: %s", job.variant.name, error)
            failed.append(job.variant.name)
            continue
        trial.save(job.folder / TRIAL)
        (job.folder / LAST).unlink(missing_ok=True)  # only resuming needs it, and VGG's is 1.6 GB
    return failed


def _check(job: _Job, manifest: Manifest, table: Table) -> None:
    """Finds a row's mistakes and missing weights now, not hours in."""
    try:
        if not manifest.select(table.score_on):
            raise UsageError(
                f"there are no {SPLIT_NAMES[table.score_on]} photos. Add photos, raise "
                f"{option(f'data.{table.score_on}')}, or change {option('score_on')}."
            )
        if not job.variant.classical:
            Classifier(classes=manifest.classes, image_size=job.recipe.data.image_size, **job.recipe.model)
    except CropGuardError as error:
        raise type(error)(f"Row {job.variant.name}: {error}") from error


def _report(table: Table, jobs: list[_Job], failed: list[str], folder: Path) -> Comparison:
    if not (jobs := [job for job in jobs if job.variant.name not in failed]):
        raise CropGuardError("Every row failed. The causes are above.")
    trials: dict[str, dict[int, list[Trial]]] = defaultdict(lambda: defaultdict(list))
    for job in jobs:
        trials[job.variant.name][job.recipe.seed].append(Trial.load(job.folder / TRIAL))
    results = summarise(table, trials)
    counts = " or ".join(f"{count:,}" for count in sorted({result.photos for result in results}))
    seeds = counted(len(table.seeds), "seed")
    title = f"{table.name}: {counts} {SPLIT_NAMES[table.score_on]} photos, {seeds}"
    records = [result.record() for result in results]
    write_csv(folder / "results.csv", list(records[0]), records)
    plot_results(results, title, folder / "results.png")
    return Comparison(folder, title, results, failed)
