import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from cropguard.data.source import Source
from cropguard.errors import UsageError


def touch(*names):
    for name in names:
        Path("data", name).parent.mkdir(parents=True, exist_ok=True)
        Path("data", name).touch()


def found(root="data", **options):
    return [(entry.path.name, entry.label, entry.split) for entry in Source(Path(root), **options).entries()]


@pytest.fixture
def data(sample):
    return shutil.copytree(sample, Path("data")).resolve()


@pytest.mark.parametrize("wrapper", ["", "archive/", "archive/archive/", "raw/color/"])
def test_class_folders(wrapper, caplog):
    touch(*(wrapper + name for name in ("1/a.jpg", "2/day 1/b.PNG", "10/c.jpg", "cover.jpg", "3/Thumbs.db")))
    touch("__MACOSX/1/._a.jpg", *(["raw/grayscale/1/a.jpg"] if "raw" in wrapper else []))
    assert found() == [("a.jpg", "1", None), ("c.jpg", "10", None), ("b.PNG", "2", None)]
    assert "outside the class folders" in caplog.text and "hold no photos: 3" in caplog.text


@pytest.mark.parametrize("val", ["val", "valid", "Validation", "validation_set"])
@pytest.mark.parametrize("layout", ["{0}/{1}", "zip/{0}/{1}", "{0}/{0}/{1}", "{1}/{0}"])
def test_split_folders(val, layout):
    placed = [("Train", "leaf_rust"), ("Train", "scab"), (val, "scab"), ("testing", "Leaf rust")]
    touch(*(f"{layout.format(*place)}/{n}.jpg" for n, place in enumerate(placed)))
    assert sorted(found()) == [
        ("0.jpg", "leaf_rust", "train"),
        ("1.jpg", "scab", "train"),
        ("2.jpg", "scab", "val"),
        ("3.jpg", "leaf_rust", "test"),
    ]


def test_an_unlabelled_test_folder_is_no_class(caplog):
    touch("train/a/1.jpg", "train/b/2.jpg", "test/test/3.jpg")
    assert found() == [("1.jpg", "a", "train"), ("2.jpg", "b", "train")]
    assert "Left out 1 photo" in caplog.text


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        ([], {}, "does not exist"),
        (["notes.txt"], {}, "no photos"),
        (["a.jpg"], {}, "no class folders"),
        (["rust/a.jpg"], {}, "only one class, rust"),
        (["a/a.jpg", "b/b.jpg"], {}, "None of the photos"),
        (["images/a.jpg", "labels.xlsx"], {}, "workbook"),
        (["a/a.jpg"], {"val": 15}, "are shares"),
        (["a/a.jpg"], {"folds": 3, "fold": 3}, "counts from 0"),
        (["a/a.jpg"], {"hold_out": "site=x"}, "need a labels CSV"),
    ],
)
def test_unusable_data_gets_one_message(names, options, cause):
    touch(*names)
    with pytest.raises(UsageError, match=cause):
        Source(**options).manifest()


def test_unreadable_files_are_named_counted_and_left_out(data, caplog):
    (data / "rust/cut.jpg").write_bytes((data / "rust/rust_000.jpg").read_bytes()[:-200])
    touch("rust/empty.jpg")
    assert len(Source().manifest()) == 48
    assert all(told in caplog.text for told in ("2 unreadable files", "cut.jpg", "empty.jpg"))


def test_a_test_folder_stays_and_its_copies_leave_training(sample, caplog):
    shutil.copytree(sample, "data/train")
    touch("test/blight/.keep", "test/rust/.keep")
    shutil.copy(sample / "rust/rust_003.jpg", "data/test/rust/copy.jpg")
    manifest = Source().manifest()
    assert [(row.path.name, row.label) for row in manifest.select("test")] == [("copy.jpg", "rust")]
    assert "rust_003.jpg" not in {row.path.name for row in manifest} and len(manifest) == 48
    assert len(manifest.classes) == 4 and {row.label for row in manifest.select("val")} == set(
        manifest.classes
    )
    assert "Left out 1 training photo" in caplog.text


def test_one_photo_in_two_classes_is_reported_and_grouped(data, caplog):
    shutil.copy(data / "rust/rust_000.jpg", data / "blight")
    assert len({row.group for row in Source().manifest() if row.path.name == "rust_000.jpg"}) == 1
    assert "rust_000.jpg (blight) = rust_000.jpg (rust)" in caplog.text


def test_a_stages_manifest_keeps_its_split(data, caplog):
    first = Source(split_seed=3).manifest()
    first.save(Path("stage/manifest.csv"))
    for root in ("stage", "stage/manifest.csv"):
        assert Source(Path(root), val=0.4).manifest().rows == first.rows
    with pytest.raises(UsageError, match="already has its split"):
        Source(Path("stage"), folds=3).manifest()
    first.rows[0].path.unlink()
    assert Source(Path("stage")).manifest().rows == first.rows[1:] and "Left out 1 photo gone" in caplog.text
    data.rename("moved")
    with pytest.raises(UsageError, match="have moved"):
        Source(Path("stage")).manifest()


def test_the_leaf_map_and_its_quirks():
    touch("Apple___Black_rot/u___JR 1.JPG", "Tomato___Target_Spot/u___Com.G_TgS_FL 2.JPG")
    touch("Tomato___healthy/u___HL 3.JPG", "Tomato___healthy/u___HL 4.JPG")
    leaves = {
        "jr 1": ["Apple_Frogeye Spot:::1.0"],
        "com.g_fl 2": ["Tomato___Target_Spot:::2.0"],
        "hl 3": ["Peach___healthy:::9.0", "Tomato___healthy:::3.0"],
        "hl 4": ["Peach___healthy:::9.0"],
    }
    Path("data/leaf-map.json").write_text(json.dumps(leaves))
    assert [entry.group and entry.group[-3:] for entry in Source().entries()] == ["1.0", "2.0", "3.0", None]
    Path("data/leaf-map.json").write_text("{")
    with pytest.raises(UsageError, match="damaged"):
        Source().entries()


def test_plantvillage(shared):
    entries = Source(shared / "plantvillage").entries()
    assert (len(entries), sum(bool(entry.group) for entry in entries)) == (3400, 2800)
    for preset, classes in (("plantvillage-17", 17), ("tomato", 10), ("maize", 4)):
        assert (
            len({entry.label for entry in Source(shared / "plantvillage", preset=preset).entries()})
            == classes
        )


CSV = 'path,label,plant,split\nimg/a.jpg,锈病,7,train\n"img/b, c.jpg",10,8,test\n'


def write(text, name="labels.csv"):
    touch("img/a.jpg", "img/b, c.jpg")
    Path("data", name).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize("root", ["data", "data/labels.csv"])
@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeffTrial 3;;\r\n\r\nFile Name; LABEL ;Plant;Split;\r\nimg\\a.jpg;锈病 ;7;Training;\r\n;;;\r\n"
        "IMG\\B, C.JPG;10;8.0;TEST\r\n",
        "sep=\t\nimage_id\tclass\tgroup\tset\nb, c\t10\t8\ttest\na\t锈病\t7\ttrain\na\t锈病\t7\ttrain",
        CSV.replace("img/", "C:\\Users\\x\\trial\\img\\"),
        'image_id,锈病,10,plant,split\na,1,0,7,train\n"b, c",0.0,1.0,8,test\n',
    ],
    ids=["clean", "excel", "names alone", "another computer", "one-hot"],
)
def test_a_csv_however_it_is_saved(root, text):
    write(text)
    assert found(root) == [("a.jpg", "锈病", "train"), ("b, c.jpg", "10", "test")]
    assert [(e.group, e.path.exists()) for e in Source(Path(root)).entries()] == [("7", True), ("8", True)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CSV + "img/a.jpg,10,7,train\n", "lines 2 and 4: img/a.jpg has two labels"),
        (CSV + "img/a.jpg,锈病,7,test\n", "two splits"),
        (CSV + "img/d.jpg,10 锈病,7,train\n", "line 4: img/d.jpg has several labels"),
        ("path,label\na,rust;scab\n", "several labels: rust, scab"),
        ("image_id,rust,scab\na,1,1\n", "line 2: a has several labels: rust, scab"),
        ("image_id,rust,scab\na,1,0\nb,0,1\nc,0.5,0\n", "'0.5' under rust"),
        (CSV.replace('"', ""), "line 3, has more cells"),
        (CSV.replace("img/a", '"img/a'), "line 2, opens a double quote"),
        (CSV.replace("test", "holdout"), "line 3: the split is 'holdout'"),
        (CSV.replace("label", "colour"), "no header row"),
        (CSV.replace("plant", "Label"), "two columns called label"),
        (CSV.replace("img/", "other/"), "None of the photos"),
        (CSV.encode("gbk"), "CSV UTF-8"),
    ],
)
def test_a_faulty_csv_names_the_cause(text, cause):
    write(text)
    with pytest.raises(UsageError, match=cause):
        found("data/labels.csv")


def test_a_listed_photo_is_never_swapped_for_another():
    touch("other/a.jpg")
    write("path,label\nimg/a.jpg,x\ngone/a.jpg,y\n")
    assert [entry.path.parent.name for entry in Source().entries()] == ["gone", "img"]
    write("path,label\na.jpg,x\n")
    with pytest.raises(UsageError, match="could be"):
        found()


def test_kaggles_plant_pathology_folder():
    touch("images/Train_0.jpg", "images/Train_1.jpg", "images/Test_0.jpg")
    write("image_id,healthy,rust\nTrain_0,0,1\nTrain_1,1,0\n", "train.csv")
    write("image_id\nTest_0\n", "test.csv")
    write("image_id,healthy,rust\nTest_0,0.25,0.25\n", "sample_submission.csv")
    assert found() == [("Train_0.jpg", "rust", "train"), ("Train_1.jpg", "healthy", "train")]


def test_a_plant_column_of_crop_names_is_no_group():
    write('path,label,plant,leaf\na,x,Tomato,1\n"b, c",y,Tomato,2\n')
    assert [entry.group for entry in Source().entries()] == ["1", "2"]


def test_other_tables_beside_class_folders_are_not_labels():
    write("path,status,label,confidence\nimg/a.jpg,ok,guess,0.9\n", "results.csv")
    write("id,label\n0,rust\n1,scab\n", "classes.csv")
    write("día,lluvia\n1,2\n".encode("cp1252"), "weather.csv")
    touch("rust/c.jpg")
    assert {label for _, label, _ in found()} == {"img", "rust"}


def test_a_site_is_held_out_or_kept_whole(data):
    photos = sorted(data.glob("*/*.jpg"))
    site = {path: "ABCD"[n % 4] for n, path in enumerate(photos)}
    write("path,label,site\n" + "".join(f"{path},{path.parent.name},{site[path]}\n" for path in photos))
    held = Source(hold_out="Site=a,B").manifest()
    assert Counter(site[row.path] for row in held.select("test")) == {"A": 12, "B": 12} and held.select("val")
    folds = [Source(group_by="site", folds=4, fold=fold).manifest().select("test") for fold in range(4)]
    assert sorted("".join(site[row.path] for row in rows) for rows in folds) == [name * 12 for name in "ABCD"]
    with pytest.raises(UsageError, match="A, B, C, D"):
        Source(hold_out="site=E").manifest()


def test_a_locked_folder_is_named_and_stops_nothing(sample, monkeypatch, caplog):
    shutil.copytree(sample, "data")
    Path("data/rust/locked").mkdir()
    monkeypatch.setattr("os.access", lambda path, _: Path(path).name != "locked")  # root could read it
    assert len(Source().manifest()) == 48
    assert "rust/locked" in caplog.text
