from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cropguard.data.manifest import Manifest, Row
from cropguard.errors import CropGuardError

names = st.text("ab1 ,;\"'=+-@叶é?\t|", min_size=1, max_size=6).filter(lambda name: name == name.strip())
cells = st.tuples(names, names, names, st.sampled_from(["train", "val", "test"]), st.booleans())
TEXT = (
    "path,label,group,split,origin,source,mask,format\na.jpg,锈病,g,train,real,,,1\nb.jpg,é,h,test,real,,,1\n"
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(cells, min_size=1, max_size=5))
def test_a_saved_manifest_loads_the_same_after_its_folder_moves(tmp_path_factory, listed):
    def rows(folder):
        return tuple(
            Row(
                folder / name,
                label,
                group + split,
                split,
                "synthetic",
                Path("/photos", name),
                folder / "m.png",
            )
            if made and split == "train"
            else Row(Path("/photos", name), label, group + split, split)
            for name, label, group, split, made in listed
        )

    folder = tmp_path_factory.mktemp("stage").resolve()
    Manifest(rows(folder)).save(folder / "manifest.csv")
    moved = folder.rename(f"{folder}-moved")
    assert Manifest.load(moved / "manifest.csv").rows == rows(moved)


def load(content):
    Path("manifest.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Manifest.load(Path("manifest.csv")).rows


def test_excel_changes_nothing():
    resaved = "\ufeffMy photos;;\r\n" + TEXT.replace(",", ";").replace("\n", "\r\n;;\r\n").replace(
        "path", "Path"
    )
    assert load(resaved) == load(TEXT.replace(",1\n", ",1.0\n")) == load(TEXT)
    assert [row.label for row in load(TEXT)] == ["锈病", "é"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT[:-12], "line 3, is cut short"),
        (TEXT.replace("group", "plot"), "has no group"),
        (TEXT.replace(",1\n", ",3\n"), "format version 3"),
        (TEXT.replace("h,test", "g,test"), "two sides"),
        (TEXT.replace("test,real", "test,synthetic"), "only be a training row"),
        (TEXT.replace("test", "tset"), "unknown split"),
        (TEXT.split("\n")[0], "lists no photos"),
        ("", "no header"),
        (TEXT.encode("gbk"), "CSV UTF-8"),
        (TEXT.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_damage_is_named(content, cause):
    with pytest.raises(CropGuardError, match=cause):
        load(content)
