from collections import defaultdict
from dataclasses import replace
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import pytest
import tiny
import torch
from PIL import Image

from cropguard.augment.lesions import MaskedPhoto, axis_of, lesions_of, with_film
from cropguard.augment.moving import Mover
from cropguard.augment.placing import move_lesions
from cropguard.augment.screening import moving_fault
from cropguard.augment.sheets import GAP, SIDE
from cropguard.augment.stage import augment
from cropguard.augment.stock import NothingToMove, take_stock
from cropguard.data.labels.routes import hosting_routes
from cropguard.data.manifest import Manifest, Row, by_class
from cropguard.data.modules.photos import PhotoDataModule
from cropguard.data.photo.reading import read_mask, read_photo
from cropguard.data.source import Source
from cropguard.data.split.mask_files import list_pairs
from cropguard.tasks.classifier.metrics import TemperedLoss
from cropguard.tasks.gan.design import GanSpec

BROWN, DARK, PALE = (150, 80, 30), (30, 90, 30), (110, 170, 100)


def leaf(green, *lesions, axes=(90, 60), colour=BROWN):
    """On grey. A lesion is the half-axes of an ellipse in the middle."""
    photo, mask = np.full((160, 200, 3), 128, np.uint8), np.zeros((160, 200), np.uint8)
    for size, paint, value in [(axes, green, 1), *((it, colour, 2) for it in lesions)]:
        cv2.ellipse(photo, (100, 80), size, 0, 0, 360, paint, -1)
        cv2.ellipse(mask, (100, 80), size, 0, 0, 360, value, -1)
    return MaskedPhoto(photo, mask)


def moves(host, donor, count=30):
    return [move_lesions(host, lesions_of(donor), np.random.default_rng(seed)) for seed in range(count)]


def test_lesions_stay_on_the_leaf_keep_their_hue_and_bring_none_of_their_own_leaf():
    host = leaf(PALE)
    for photo, mask, opacity, *_ in moves(host, leaf(DARK, (8, 8))):
        assert np.array_equal(photo[opacity == 0], host.photo[opacity == 0])
        assert np.array_equal(mask > 0, host.mask > 0) and not opacity[mask == 0].any()
        red, green, blue = np.median(photo[mask == 2], axis=0)
        assert (green / red, blue / red) == pytest.approx((80 / 150, 30 / 150), abs=0.06)
        halo = photo[(opacity > 0) & (mask == 1)]
        assert np.median(halo, axis=0) == pytest.approx(PALE, abs=12)


def test_severities_vary_from_early_ones_up_even_from_a_leaf_that_is_half_covered():
    host = leaf(PALE)
    shares = [np.mean(it.mask[host.mask > 0] == 2) for it in moves(host, leaf(DARK, (64, 42)))]
    assert 0 < min(shares) < 0.03 and 0.08 < max(shares) < 0.25


def test_lesions_as_found_keep_their_number_and_their_size():
    host, rng = leaf(PALE), np.random.default_rng(0)
    fleck, blight = (lesions_of(leaf(DARK, axes)) for axes in ((3, 3), (45, 12)))
    flecked = move_lesions(host, 30 * fleck, rng, as_found=True)
    assert len(flecked.spots) >= 25 and max(it.extent for it in flecked.spots) < 12
    assert blight[0].is_diffuse
    for _ in range(5):
        blighted = move_lesions(host, blight, rng, as_found=True)
        assert blighted.opacity.max() == 1 and blighted.spots[0].extent > 40
        assert cv2.connectedComponents((blighted.mask == 2).view(np.uint8))[0] == 2


def test_streaks_run_along_the_host():
    host = MaskedPhoto(*(np.ascontiguousarray(it.swapaxes(0, 1)) for it in leaf(PALE, axes=(95, 45))))
    for moved in moves(host, leaf(DARK, (20, 3)), 5):
        rows, columns = (np.count_nonzero(np.diff(moved.mask == 2, axis=axis)) for axis in (0, 1))
        assert columns > 2 * rows
    assert abs(axis_of(host.mask)[0]) == pytest.approx(90, abs=1)


def test_a_mark_on_plain_green_is_no_lesion_and_a_film_that_no_mask_marks_is_one():
    assert not lesions_of(leaf(DARK, (8, 8), colour=DARK))
    mildewed = MaskedPhoto(leaf(DARK, (30, 20), colour=(120, 150, 120)).photo, leaf(DARK).mask)
    (film,) = lesions_of(with_film(mildewed))
    assert film.is_diffuse and film.area == pytest.approx(np.pi * 30 * 20, rel=0.15)


def test_an_image_whose_lesions_do_not_show_is_dropped():
    host = leaf(PALE)
    (moved,) = moves(host, leaf(DARK, (8, 8)), 1)
    assert moving_fault(host.photo, moved.photo, moved.mask) is None
    assert moving_fault(host.photo, host.photo + 3, moved.mask) == "near copy"


def rows_of(label, dataset, photo, count=3):
    for number in range(count):
        path = Path(f"{dataset}-{label}-{number}.png").resolve()
        Image.fromarray(photo.photo + np.uint8(number)).save(path)
        Image.fromarray(photo.mask).save(mask := path.with_suffix(".mask.png"))
        yield Row(path, label, path.stem, "train", mask=mask, dataset=dataset)


@pytest.fixture
def farm():
    rows = [
        *rows_of("healthy", "farm", leaf(PALE)),
        *rows_of("healthy", "lab", leaf(DARK)),
        *rows_of("rust", "lab", leaf(DARK, (8, 8))),
        *rows_of("wilt", "lab", leaf(DARK, (9, 9))),
        *rows_of("mites", "lab", leaf((40, 90, 30))),
    ]
    Manifest(rows).save(Path("real/manifest.csv"))
    return Source(Path("real"))


def moved_rows(folder):
    return [row for row in Manifest.load(Path(folder, "manifest.csv")) if row.origin == "synthetic"]


def test_the_command_puts_lesions_on_the_farms_leaves_and_says_what_it_cannot_move(cli, farm):
    outcome = cli("augment", "--gan=none", "--data.root=real", "--pretrained=false", "--output=out")
    assert "No images of wilt were made: it changes the whole leaf" in outcome.out
    assert "No images of mites were made: lesions were found in only 0 of 3" in outcome.out
    rows = moved_rows("out")
    assert [(row.label, row.dataset, row.is_moved) for row in rows] == [("rust", "farm", True)] * 15
    for row in rows:
        photo, mask = read_photo(row.path), read_mask(row.mask, row.path).labels
        assert np.mean((photo[..., 0] > photo[..., 1] + 10) == (mask == 2)) > 0.98 and (mask == 2).any()
    assert {Path(it["guide"]).name[:8] for it in tiny.table(Path("out/guides.csv"))} == {"lab-rust"}
    assert {pair.mask.resolve() for pair in list_pairs(Path("out"))} == {row.mask for row in rows}
    assert not Path("out/last.ckpt").exists() and Image.open("out/contact-sheet.png").width > 12 * 176


def test_the_table_and_the_sheet_name_exactly_the_donors_whose_lesions_an_image_has():
    colours = {"red": (220, 0, 0), "blue": (0, 0, 220), "yellow": (220, 220, 0), "purple": (220, 0, 220)}
    rows = list(rows_of("healthy", "farm", leaf(PALE)))
    for name, colour in colours.items():
        rows += rows_of("rust", name, leaf(DARK, (6, 6), colour=colour), count=1)
    Manifest(rows).save(Path("real/manifest.csv"))

    def seen(pixels):
        return {name for name, it in colours.items() if (abs(pixels - np.array(it)).max(2) < 50).sum() > 3}

    folder = augment(Source(Path("real")), gan="none", pretrained=False, count=12).folder
    images, listed = moved_rows(folder), defaultdict(set)
    for it in tiny.table(folder / "guides.csv"):
        listed[Path(it["path"]).name].add(Path(it["guide"]).name.split("-")[0])
    assert listed == {row.path.name: seen(read_photo(row.path)) for row in images}
    assert {1, 2} <= set(map(len, listed.values()))
    sheet = read_photo(folder / "contact-sheet.png")
    for column, row in enumerate(images[:4]):
        left = GAP + column * (3 * SIDE + GAP) + SIDE
        assert seen(sheet[:, left : left + SIDE]) == listed[row.path.name]


def test_the_farms_leaves_are_the_only_hosts_though_the_lab_names_its_healthy_class_otherwise():
    farm = list(rows_of("healthy", "farm", leaf(PALE)))
    lab = [*rows_of("Apple healthy", "lab", leaf(DARK)), *rows_of("Apple rust", "lab", leaf(DARK, (8, 8)))]
    photos = by_class([*farm, *lab])
    hosts = take_stock(photos, hosting_routes(sorted(photos)), named=False).hosts
    assert set(hosts["Apple rust"]) == set(farm)


def test_healthy_leaves_that_no_disease_can_use_are_not_passed_over_in_silence(cli):
    rows = [*rows_of("healthy", "farm", leaf(PALE)), *rows_of("Grape healthy", "lab", leaf(DARK))]
    command = "augment", "--gan=none", "--data.root=real", "--pretrained=false", "--count=1"
    Manifest(rows).save(Path("real/manifest.csv"))
    outcome = cli(*command)
    assert outcome.status == 2 and "Every class is healthy" in outcome.err and "--data.also" in outcome.err
    rows += [
        *rows_of("Apple rust", "lab", leaf(DARK, (8, 8))),
        *rows_of("Bean rust", "lab", leaf(DARK, (9, 9))),
    ]
    Manifest(rows).save(Path("real/manifest.csv"))
    outcome = cli(*command)
    assert outcome.status == 0
    assert "No healthy class is of the same crop as Apple rust" in outcome.err and "Bean rust" in outcome.err


def test_a_named_target_is_moved_whatever_its_name_and_no_lesions_at_all_is_an_error(farm):
    settings = {"gan": "none", "pretrained": False, "count": 1}
    assert list(augment(farm, targets=["wilt"], output=Path("out"), **settings).classes) == ["wilt"]
    with pytest.raises(NothingToMove, match="mites: lesions were found in only 0"):
        augment(farm, targets=["mites"], output=Path("none"), **settings)
    assert not Path("none").exists()


def test_photos_without_masks_are_segmented(close_ups):
    result = augment(
        Source(close_ups, val=0, test=0), gan="none", pretrained=False, count=2, targets=["rust"]
    )
    assert [(read_mask(row.mask).labels == 2).any() for row in moved_rows(result.folder)] == [True, True]


def test_training_keeps_moved_images_to_the_end_and_repeats_their_hosts(farm):
    data = PhotoDataModule(augment(farm, gan="none", pretrained=False, count=18).folder, real_finish=1)
    weights = {
        (row.dataset, row.label): it for row, it in zip(data.train_rows, data._weights(0), strict=True)
    }
    assert [weights[it] for it in [("farm", "rust"), ("farm", "healthy"), ("lab", "healthy")]] == [1, 2, 1]
    assert not data.uses(replace(data.train_rows[-1], mask=None), is_finishing=True)


def test_where_real_photos_show_the_disease_they_finish_the_training(farm):
    Manifest([*farm.manifest(), *rows_of("rust", "farm", leaf(PALE, (8, 8)))]).save(Path("real/manifest.csv"))
    data = PhotoDataModule(augment(farm, gan="none", pretrained=False, count=18).folder, real_finish=1)
    assert data._weights(0) == [row.origin == "real" for row in data.train_rows]
    assert data.uses(data.train_rows[-1], is_finishing=False) == 1


def test_validation_without_the_farms_diseases_does_not_choose_the_epoch(cli, farm, monkeypatch):
    rows = [
        *farm.manifest(),
        *(replace(it, split="val") for it in rows_of("rust", "web", leaf(PALE, (20, 9)))),
    ]
    Manifest(rows).save(Path("real/manifest.csv"))
    folder, losses = augment(farm, gan="none", pretrained=False, count=2).folder, count(1.0)
    monkeypatch.setattr(TemperedLoss, "compute", lambda _: torch.tensor(next(losses)))
    for root, epoch in ((folder, 1), ("real", 0)):
        assert cli("fit", *tiny.options(root), f"--output=fit{epoch}").status == 0
        assert torch.load(f"fit{epoch}/best.ckpt")["epoch"] == epoch


def test_the_generator_changes_the_lesions_and_nothing_else(farm):
    rows, design = farm.manifest().rows, GanSpec(classes=["rust"], routes=[], moves=True, size=32, width=4)
    fitter = design.generator()

    def made(generator):
        return Mover(design, generator)(rows[0], rows[6:9], 0, "none", 0).moved

    pasted = made(None)
    assert np.array_equal(made(fitter).photo, pasted.photo)
    with torch.no_grad():
        fitter.out.bias[2] = 10  # as much blue as it may
    change = made(fitter).photo.astype(int) - pasted.photo
    assert not change[pasted.opacity == 0].any() and not change[..., :2].any()
    assert np.median(change[pasted.mask == 2, 2]) == 32


@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed"])
def test_a_trained_gan_refits_the_same_lesions_and_can_be_used_again(farm, precision):
    def photos(name, **settings):
        result = augment(farm, pretrained=False, count=2, output=Path(name), **settings)
        return [(read_photo(it.path), it.mask.read_bytes()) for it in moved_rows(result.folder)]

    fitted = photos("iar", width=4, learning_rate=0.02, trainer={"max_steps": 8, "precision": precision})
    for ours, again, pasted in zip(
        fitted, photos("again", model="iar"), photos("none", gan="none"), strict=True
    ):
        assert np.array_equal(ours[0], again[0]) and not np.array_equal(ours[0], pasted[0])
        assert ours[1] == pasted[1]
