import shutil
from pathlib import Path

import pytest
from PIL import Image

from cropguard.data.datasets.sample import write_sample
from cropguard.data.labels.class_map import new_names
from cropguard.data.manifest import Manifest
from cropguard.data.source import Source
from cropguard.errors import UsageError


def test_datasets_keep_their_splits_share_names_and_do_not_leak_into_each_other(sample):
    alone = Source(sample).manifest()
    write_sample(Path("drawn"), per_class=4, size=64, seed=5)
    shutil.copytree("drawn/rust", "farm/train/01")
    shutil.copytree("drawn/healthy", "farm/train/Healthy")
    leaked = next(row for row in alone.select("train") if row.label == "rust")
    Path("farm/test/01").mkdir(parents=True)
    Image.open(leaked.path).rotate(90).save("farm/test/01/copy.png")
    Path("names.yaml").write_text("rust: [01]\n")

    both = Source(sample, also=(Path("farm"),), class_map="names.yaml").manifest()
    assert both.classes == alone.classes
    assert {(row.path, row.split) for row in both if row.dataset == "data"} == {
        (row.path, row.split) for row in alone if row != leaked
    }
    assert [row.label for row in both.select("test") if row.dataset == "farm"] == ["rust"]
    both.save(Path("manifest.csv"))
    assert Manifest.load(Path("manifest.csv")).rows == both.rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: [x]\nb: [x]", "under both"),
        ("a:", "not followed by names"),
        ("- a", "no class map"),
        ("a: x\na: y", "twice"),
    ],
)
def test_a_wrong_class_map(text, message):
    Path("names.yaml").write_text(text)
    with pytest.raises(UsageError, match=message):
        new_names("names.yaml", ["x"])


def test_the_public_map_names_every_shared_class(shared):
    folders = (shared / "plantvillage", shared / "plantdoc/train", shared / "cucumber/train")
    labels = {path.name for folder in folders for path in folder.iterdir() if path.is_dir()}
    assert len(set(new_names("public", labels).values())) == 42


def test_a_plant_in_two_tables_stays_on_one_side(sample):
    photos = sorted(path for path in sample.glob("*/*.jpg"))
    for name, part in {"june": photos[::2], "july": photos[1::2]}.items():
        rows = (f"{path},{path.parent.name},{path.parent.name}{int(path.stem[-3:]) // 2}" for path in part)
        Path(f"{name}.csv").write_text("path,label,plant\n" + "\n".join(rows))
    # Another order and another length give the second table another split of its own.
    lines = Path("july.csv").read_text().splitlines()
    Path("july.csv").write_text("\n".join(lines[:1] + lines[:3:-1]))
    both = Source(Path("june.csv"), also=(Path("july.csv"),), val=0.2, test=0.3).manifest()
    assert len(both) == 45
    assert len({(row.units, row.split) for row in both}) == len({row.units for row in both}) == 24
