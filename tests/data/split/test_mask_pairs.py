import shutil
from pathlib import Path

import pytest
from PIL import Image

from cropguard.data.split.mask_pairs import find_pairs, split_pairs
from cropguard.errors import CropGuardError


def add(photo, name, mask_name, size=(64, 64)):
    for path in map(Path, (name, mask_name)):
        path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(photo, name)
    Image.new("L", size, 0).save(mask_name)


@pytest.fixture
def photos(sample):
    return sorted(sample.glob("*/*.jpg"))


def test_masks_are_found_by_either_name(photos):
    add(photos[0], "set/train/images/a.jpg", "set/train/masks/a.png")
    add(photos[1], "set/Valid/rust/b.jpg", "set/masks/Valid/rust/b.jpg.png")
    found = {pair.photo.name: (pair.mask.name, pair.split) for pair in find_pairs(Path("set"))}
    assert found == {"a.jpg": ("a.png", "train"), "b.jpg": ("b.jpg.png", "val")}


def test_one_mask_never_serves_two_photos(photos):
    add(photos[0], "set/images/a.jpg", "set/masks/a.png")
    add(photos[1], "set/images/a.jpeg", "set/masks/a.png")
    with pytest.raises(CropGuardError, match="could be the mask of"):
        find_pairs(Path("set"))


def test_test_photos_their_copies_and_bad_masks_teach_nothing(photos, caplog):
    for index in range(5):
        add(photos[index], f"set/train/images/{index}.jpg", f"set/train/masks/{index}.png")
    add(photos[0], "set/test/images/t.jpg", "set/test/masks/t.png")
    add(photos[5], "set/train/images/bad.jpg", "set/train/masks/bad.png", size=(64, 20))
    train, val = split_pairs(Path("set"), val=0.25)
    assert len(val) == 1
    assert sorted(pair.photo.stem for pair in train + val) == ["1", "2", "3", "4"]
    assert "bad.png" in caplog.text
