"""The augment stage: make images from the training photos, by a GAN or without, and write a new manifest."""

import json
import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from cropguard.augment.domains import wanted_counts
from cropguard.augment.moving import Mover
from cropguard.augment.sampling import IMAGES, Harvest, Sampler, sampling_trainer
from cropguard.augment.screening import REASONS, Judge
from cropguard.augment.settings import AugmentSettings
from cropguard.augment.sheets import save_sheet
from cropguard.augment.stock import take_stock
from cropguard.augment.trained_generators import gan_checkpoint, load_gan
from cropguard.augment.training import gan_for, train_gan
from cropguard.data.content import content_of
from cropguard.data.cutouts import segmentation_of
from cropguard.data.following import follow_moves
from cropguard.data.labels.layouts import find_manifest
from cropguard.data.labels.routes import Route, choose_routes, crops_of, hosting_routes, known_classes
from cropguard.data.manifest import INPUT, MANIFEST, Manifest, Row, by_class
from cropguard.data.photo.listing import MASKS
from cropguard.data.source import Inventory, Source
from cropguard.errors import UsageError
from cropguard.io.files import write_csv, write_json
from cropguard.nn.backbones.registry import is_built_in
from cropguard.runs.fingerprint import Fingerprint
from cropguard.runs.folder import Run, is_main_process, open_run
from cropguard.tasks.gan.design import ONE_GENERATOR, GanSpec
from cropguard.tasks.stored_record import record_of
from cropguard.tasks.trainer import HARDWARE_OPTIONS, make_trainer, quietly
from cropguard.wording import option, some, spelling

log = logging.getLogger(__name__)

SETTINGS = "settings.json"
GUIDES, REPORT, SHEET = "guides.csv", "augment.json", "contact-sheet.png"


@dataclass(frozen=True)
class ClassCounts:
    real: int
    wanted: int
    kept: int
    dropped: dict[str, int]  # by reason
    kid: float | None  # from all that was generated, before screening, to the class's real photos
    source_kid: float | None  # from the untouched source photos: what the GAN had to beat


@dataclass(frozen=True)
class Augmented:
    folder: Path
    classes: dict[str, ClassCounts]
    feature_network: str
    unmoved: dict[str, str]  # why these classes' lesions could not be moved

    @property
    def kept(self) -> int:
        return sum(counts.kept for counts in self.classes.values())

    @property
    def dropped(self) -> int:
        return sum(sum(counts.dropped.values()) for counts in self.classes.values())


@quietly()
def augment(
    data: Source,
    settings: AugmentSettings | None = None,
    *,
    trainer: Mapping[str, Any] | None = None,
    output: Path | None = None,
    resume: bool = False,
    seed: int = 0,
    **changes: Any,
) -> Augmented:
    """`trainer` holds Lightning's Trainer arguments. `changes` are fields of `settings`, such as gan="ar"."""
    options = {name: value for name, value in (trainer or {}).items() if value is not None}
    settings = replace(settings or AugmentSettings(), **changes)
    translates_lesions = settings.gan not in ONE_GENERATOR and _holds_lesions(data)
    if translates_lesions and settings.gan == "none":
        raise UsageError(
            "Lesion cut-outs have no leaf to lay lesions on. Use whole photos, or leaf cut-outs."
        )
    if translates_lesions:  # the guided generator cannot erase lesions from black
        settings = replace(settings, plain=True, guided=False)
    filled = _filled(settings, options, seed)
    # What a resumed run must repeat. It may move to other hardware.
    schedule = {name: value for name, value in _plain(options).items() if name not in HARDWARE_OPTIONS}
    identity = {"data": asdict(data) | data.shares, **settings.identity(), "trainer": schedule, "seed": seed}
    inventory = Inventory(data)
    if is_main_process():
        identity["photos"] = inventory.fingerprint()
        if settings.model and (file := gan_checkpoint(settings.model)).is_file():
            identity["builds_on"] = Fingerprint.of([content_of(file)])
    with open_run("augment", output, identity, resume) as run:
        follow_moves(run, inventory.entries)
        if not run.finished:
            # A resumed GAN keeps the sizes of the device that it started on.
            stored = run.write_once(SETTINGS, lambda path: write_json(path, asdict(filled)))
            chosen = json.loads(stored.read_bytes()) | {"model": settings.model}
            chosen.setdefault("guided", not chosen["plain"])  # begun before lesions could be moved
            _make(inventory, AugmentSettings(**chosen), options, run, seed, translates_lesions)
    report = json.loads((run.folder / REPORT).read_text(encoding="utf-8"))
    classes = {label: ClassCounts(**counts) for label, counts in report["classes"].items()}
    return Augmented(run.folder, classes, report["feature_network"], report.get("unmoved", {}))


def _holds_lesions(data: Source) -> bool:
    stored = find_manifest(Path(data.root).expanduser())
    segmentation = segmentation_of(Manifest.load(stored)) if stored else None
    return segmentation is not None and segmentation["part"] == "lesion"


def _plain(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without objects such as a strategy, which serve one Trainer only and cannot be recorded."""
    return {k: v for k, v in options.items() if k in HARDWARE_OPTIONS or isinstance(v, int | float | str)}


def _filled(settings: AugmentSettings, options: Mapping[str, Any], seed: int) -> AugmentSettings:
    if not 0 <= seed < 2**63:
        raise UsageError(f"{option('seed')} must be from 0 to 2**63 - 1.")
    if settings.minutes and options.get("max_time"):
        raise UsageError(
            f"{option('minutes')} and {option('trainer.max_time')} both limit the time. Give one of them."
        )
    name = settings.activation_network
    if name and not (name.startswith("resnet") and is_built_in(name) and "-" not in name):
        raise UsageError(
            f"{option('activation_network')} is a timm ResNet, such as resnet34.a1_in1k, and not {name}."
        )
    on_gpu = options.get("accelerator", "auto") in ("auto", "gpu", "cuda") and torch.cuda.is_available()
    has_length = (
        "max_time" in options or max(options.get(f"max_{unit}", -1) for unit in ("epochs", "steps")) >= 0
    )
    cards = map(torch.cuda.get_device_properties, range(torch.cuda.device_count() if on_gpu else 0))
    gigabytes = min((card.total_memory / 1e9 for card in cards), default=0)
    return settings.filled(on_gpu=on_gpu, has_length=has_length, gigabytes=gigabytes)


def _make(
    data: Inventory, settings: AugmentSettings, options: dict[str, Any], run: Run, seed: int, of_lesions: bool
) -> None:
    plain = _plain(options)
    sampling = sampling_trainer(plain)
    is_first = is_main_process() and not (run.folder / INPUT).exists()
    manifest = data.manifest() if is_first else Manifest.load(run.write_once(INPUT, lambda _: None))
    photos = by_class(row for row in manifest.select("train") if row.origin == "real")
    gan = load_gan(settings.model) if settings.model else None
    if gan:
        routes = _saved_routes(gan.design, manifest, photos, settings)
    elif settings.gan in ONE_GENERATOR:
        routes = [(label, label) for label in known_classes(settings.targets, photos) or sorted(photos)]
    elif settings.moves:
        routes = hosting_routes(sorted(photos), settings.sources, settings.targets)
    else:
        routes = choose_routes(sorted(photos), settings.sources, settings.targets, of_lesions=of_lesions)
    with spelling(lambda name: name.removeprefix("model.")):
        torch.manual_seed(seed)
        judge = Judge(settings.pretrained)
    stock = None
    if gan.design.moves if gan else settings.moves:
        stock = take_stock(photos, routes, named=bool(settings.targets or gan))
        routes = [route for route in routes if route[1] in stock.donors]
        if alone := [target for source, target in routes if source == target]:
            log.warning(
                "No healthy class is of the same crop as %s, so each takes only its own lesions. If you have "
                "healthy leaves, name their class as in `Apple healthy`, or give it with %s.",
                some(alone),
                option("sources"),
            )
    if settings.gan == "none":
        gan = Mover(GanSpec(classes=sorted(set().union(*routes)), routes=routes, gan="none", moves=True))
    sizes = {label: len(rows) for label, rows in photos.items()}
    wanted = wanted_counts(routes, sizes, settings.count, settings.balance, stock.hosts if stock else None)

    with spelling(lambda name: name.removeprefix("model.")):
        task = None if gan else gan_for(settings, routes)
    if task:
        make_trainer(plain)  # a wrong option must fail before anything is written
    run.write_once(INPUT, manifest.save)
    if task:
        log.info("Learning %s.", some(" > ".join(dict.fromkeys(route)) for route in routes))
        train_gan(task, manifest, settings, run.folder, options, seed, stock).strategy.barrier()

    sources = {
        label: [row for name in _sources_of(label, routes) for row in photos[name]] for label in wanted
    }
    crops = crops_of(list(photos))
    rivals = {label: rows for label, rows in photos.items() if crops[label] in map(crops.get, wanted)}
    if stock:  # so that the sources' KID is that of the hosts
        rivals |= {source: stock.hosts[target] for source, target in routes if source not in wanted}
    judge.fit(rivals, sampling.strategy.root_device)
    gan = gan or load_gan(run.folder)
    sampler = Sampler(gan, judge, run.folder, first=settings.first, screen=settings.screen, seed=seed)
    harvests = sampler.harvest(
        sampling, *((stock.hosts, stock.donors) if stock else (sources, photos)), wanted
    )
    if is_main_process():
        classes = {label: _counts(label, harvests[label], sizes[label], routes, judge) for label in wanted}
        write_json(
            run.folder / REPORT,
            {"feature_network": judge.name, "classes": classes, "unmoved": stock.unmoved if stock else {}},
        )
        if gan.design.gan not in ONE_GENERATOR and not gan.design.plain:
            pairs = (pair for it in harvests.values() for pair in zip(it.kept, it.guides, strict=True))
            rows = (
                {"path": row.path.relative_to(run.folder.resolve()), "guide": guide}
                for row, guides in pairs
                for guide in guides
            )
            write_csv(run.folder / GUIDES, ("path", "guide"), rows)
        _write_images(run.folder, manifest, harvests)


def _saved_routes(
    design: GanSpec, manifest: Manifest, photos: Mapping[str, list[Row]], settings: AugmentSettings
) -> list[Route]:
    assert settings.model
    remedy = f"Use its run's split: give {option('data.root')} that run's {INPUT}."
    record_of(gan_checkpoint(settings.model), "gan", manifest).refuse(manifest, settings.model, remedy)
    sources, targets = (
        known_classes(names, design.classes) for names in (settings.sources, settings.targets)
    )
    routes = [
        (source, target)
        for source, target in design.routes
        if {source, target} <= photos.keys()
        and source in (sources or photos)
        and target in (targets or photos)
    ]
    if not routes:
        known = some(f"{source} > {target}" for source, target in design.routes)
        raise UsageError(f"{settings.model} translates only {known}. Give it photos of those classes.")
    return routes


def _sources_of(label: str, routes: list[Route]) -> list[str]:
    forward = [source for source, target in routes if target == label]
    return forward or [target for source, target in routes if source == label]


def _counts(label: str, harvest: Harvest, real: int, routes: list[Route], judge: Judge) -> dict[str, Any]:
    untouched = torch.cat([judge.real[name] for name in _sources_of(label, routes)])
    before = None if (label, label) in routes else judge.distance(untouched, label)
    distances = judge.distance(torch.stack(harvest.features), label), before
    dropped = {reason: harvest.dropped[reason] for reason in REASONS}
    return asdict(ClassCounts(real, harvest.wanted, len(harvest.kept), dropped, *distances))


def _write_images(folder: Path, manifest: Manifest, harvests: Mapping[str, Harvest]) -> None:
    kept = [row for harvest in harvests.values() for row in harvest.kept]
    written = {*(folder.resolve() / IMAGES).rglob("*.jpg"), *(folder.resolve() / MASKS).rglob("*.png")}
    for surplus in written - {path for row in kept for path in (row.path, row.mask)}:
        surplus.unlink()
    save_sheet(folder / SHEET, {label: harvest.previews for label, harvest in harvests.items()})
    Manifest([*manifest, *kept]).save(folder / MANIFEST)
    if short := [label for label, harvest in harvests.items() if len(harvest.kept) < harvest.wanted]:
        log.warning("Screening left fewer images than wanted for %s. %s shows why.", some(short), SHEET)
