from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from cropguard.data.datasets.sample import write_sample
from cropguard.data.datasets.staging import staging
from cropguard.data.photo.listing import find_photos
from cropguard.data.photo.reading import read_mask, read_photo
from cropguard.data.source import Source
from cropguard.errors import CropGuardError


def test_every_leaf_is_marked_and_has_its_mask(sample):
    assert "Synthetic" in (sample / "SYNTHETIC.txt").read_text()
    for photo in find_photos(sample):
        with Image.open(photo) as image:
            assert "Synthetic" in image.getexif()[ExifTags.Base.ImageDescription]
        labels, _ = read_mask(sample / "masks" / f"{photo.relative_to(sample)}.png", photo)
        assert labels.max() == (1 if photo.parent.name == "healthy" else 2)
        red, green, blue = read_photo(photo)[labels == 1].T
        assert np.mean((green > red) & (green > blue)) > 0.9


def test_the_sample_splits_into_four_classes(sample):
    manifest = Source(sample).manifest()
    assert manifest.classes == ["blight", "healthy", "powdery_mildew", "rust"]
    assert [len(manifest.select(split)) for split in ("train", "val", "test")] == [32, 8, 8]
    assert {row.origin for row in manifest} == {"real"}


def test_the_seed_decides_and_nothing_is_overwritten(cli):
    for folder, seed in (("a", 0), ("b", 0), ("c", 1)):
        assert cli("data", "sample", folder, "--per_class", 1, "--size", 16, "--seed", seed).status == 0
    assert cli("data", "sample", "a", "--seed", 1).status == 2
    a, b, c = (Path(folder, "rust/rust_000.jpg").read_bytes() for folder in "abc")
    assert a == b != c


def test_a_failure_leaves_nothing_and_a_rival_is_refused():
    with pytest.raises(KeyboardInterrupt), staging(Path("data")) as stage:
        (stage / "half").touch()
        with pytest.raises(CropGuardError, match="Another command"):
            write_sample(Path("data"))
        assert (stage / "half").exists()
        raise KeyboardInterrupt
    assert not Path("data").exists()


def test_a_kill_while_moving_in_is_mended(monkeypatch):
    rename = Path.rename
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "rename", lambda path, to: 1 / 0 if path.name == "rust" else rename(path, to))
        write_sample(Path("data"), 1, 16)
    write_sample(Path("data"), 1, 16)
    assert len(find_photos(Path("data"))) == 4 and not Path("data/.unfinished").exists()
