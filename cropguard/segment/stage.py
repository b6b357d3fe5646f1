"""The segment stage: photos in; masks, cut-outs, overlays, severity and manifests out."""

import hashlib
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from cropguard.data.cutouts import FORMAT, SEGMENTATION
from cropguard.data.following import follow_moves
from cropguard.data.labels.entry import Entry
from cropguard.data.manifest import MANIFEST, Manifest
from cropguard.data.photo.listing import MASKS
from cropguard.data.photo.reading import PhotoError, photo_size, read_mask, read_photo
from cropguard.data.source import Source
from cropguard.io.files import write_csv, write_json
from cropguard.progress import parallel_map
from cropguard.runs.folder import is_main_process, open_run
from cropguard.segment.inputs import Inputs, collect
from cropguard.segment.methods import Method, Segmenter, load_segmenter, resolve
from cropguard.segment.pictures import cut_out, overlay, save_picture
from cropguard.segment.scaling import READ_SIDE, stretch_labels
from cropguard.segment.severity import Measurement, measure
from cropguard.segment.tables import COLUMNS, SEVERITY, Segmented, severity_row, write_summary

CUTOUTS = {"leaf": "leaves", "lesion": "lesions"}


def segment(
    data: Source | Manifest,
    *,
    method: Method | None = None,
    model: Path | None = None,
    output: Path | None = None,
    resume: bool = False,
) -> Segmented:
    """Segment every photo. One that cannot be read is listed in the result's `errors`, and stops no other."""
    if not is_main_process():
        with open_run("segment", output, {}, resume) as run:
            pass
        return Segmented.load(run.folder)

    method, file = resolve(method, model)
    segmenter = load_segmenter(method, file)
    inputs = collect(data)
    settings = {"method": method, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
    with open_run("segment", output, {**settings, "photos": inputs.fingerprint()}, resume) as run:
        follow_moves(run, [Entry.of(row) for row in inputs.manifest or ()])
        if not run.finished:
            folder = run.folder.resolve()
            result = _segment_all(inputs, segmenter, folder)
            if inputs.manifest is not None:
                record: dict[str, object] = {"format": FORMAT, **settings, "model": model and file.resolve()}
                _write_manifests(inputs.manifest, inputs.names, result, record)
    return Segmented.load(run.folder)


def _segment_all(inputs: Inputs, segmenter: Segmenter, folder: Path) -> Segmented:
    def row(photo: Path) -> dict[str, object]:
        name = inputs.names[photo]
        try:
            return severity_row(name, _segment_photo(photo, name, segmenter, folder))
        except PhotoError as error:
            return severity_row(name, str(error))

    with threadpool_limits(1, "blas"):  # each core already has a photo
        write_csv(folder / SEVERITY, COLUMNS, parallel_map(row, list(inputs.names), "Segmenting"))
    result = Segmented.load(folder)
    write_summary(folder / "folders.csv", "folder", result.by_folder())
    if inputs.groups:
        group_of = {inputs.names[photo]: group for photo, group in inputs.groups.items()}
        write_summary(folder / "groups.csv", "group", result.by(group_of))
    return result


def _segment_photo(photo: Path, name: str, segmenter: Segmenter, folder: Path) -> Measurement:
    """The mask is written last, so a photo that has one is done."""
    mask_file = folder / MASKS / f"{name}.png"
    if mask_file.exists():
        return measure(read_mask(mask_file).labels)
    pixels = read_photo(photo, READ_SIDE)
    mask = segmenter(pixels)
    for part, subfolder in CUTOUTS.items():
        save_picture(folder / subfolder / f"{name}.png", cut_out(pixels, mask, part))
    save_picture(folder / "overlays" / f"{name}.jpg", overlay(pixels, mask))
    mask = stretch_labels(mask, photo_size(photo)[::-1])
    save_picture(mask_file, mask)
    return measure(mask)


def _write_manifests(
    manifest: Manifest, names: dict[Path, str], result: Segmented, record: dict[str, object]
) -> None:
    folder = result.folder
    rows = [
        replace(row, mask=folder / MASKS / f"{names[row.path]}.png")
        for row in manifest
        if names[row.path] not in result.errors
    ]
    for part, subfolder in CUTOUTS.items():
        write_json(folder / subfolder / SEGMENTATION, {**record, "part": part})
        Manifest(
            replace(row, path=folder / subfolder / f"{names[row.path]}.png", source=row.source or row.path)
            for row in rows
        ).save(folder / subfolder / MANIFEST)
    Manifest(rows).save(folder / MANIFEST)
