"""Masks as annotation tools save them, read back as the labels that they were drawn from."""

import json
import logging
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from cropguard.data.modules.masks import MaskDataModule, MaskOptions
from cropguard.data.modules.scenes import LESION_PLANE, load_scene
from cropguard.data.photo.reading import values_in
from cropguard.data.split.mask_labels import part_named
from cropguard.data.split.mask_pairs import find_pairs, readable
from cropguard.errors import CropGuardError, UsageError

HEALTHY = np.zeros((64, 96), np.uint8)
HEALTHY[8:56, 10:80] = 1
SICK = HEALTHY.copy()
SICK[20:36, 30:50] = 2
SPOTS = SICK & 2
VOC = [(0, 0, 0), (128, 0, 0), (0, 128, 0), (128, 128, 0)]
CVAT = [(0, 0, 0), (250, 50, 83), (61, 245, 61)]


def place(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path(name)


def photo(name):
    Image.fromarray(np.uint8([(230, 230, 230), (60, 130, 40), (120, 70, 30)])[SICK]).save(place(name))


def shades(*table):
    return lambda labels: Image.fromarray(np.uint8(table)[labels])


def palette(*numbers, colours=VOC):
    def draw(labels):
        image = shades(*numbers)(labels)
        image.putpalette(np.uint8(colours).tobytes())
        return image

    return draw


def write(draw, truths=(HEALTHY, SICK), folder="set", mask="masks/{}.png", image="images/{}.jpg"):
    for index, labels in enumerate(truths):
        photo(Path(folder, image.format(index)))
        draw(labels).save(place(Path(folder, mask.format(index))))


def assert_read(truths=(HEALTHY, SICK), values=None, wrong=0.0):
    for pair, truth in zip(find_pairs(Path("set"), values), truths, strict=True):
        labels, knows_leaf = pair.read()
        assert (labels != truth).mean() <= wrong
        assert knows_leaf == (truth == 1).any()


@pytest.mark.parametrize(
    "draw",
    [
        shades(0, 1, 2),
        shades(0, 128, 255),
        shades(0, 90, 255),
        palette(0, 1, 2),
        palette(0, 1, 2, colours=[(68, 1, 84), (33, 145, 140), (253, 231, 37)]),
        palette(2, 1, 0, colours=[(255, 0, 0), (0, 255, 0), (0, 0, 0)]),
        shades((255, 255, 255), (0, 200, 0), (150, 75, 0)),
    ],
)
def test_a_healthy_leaf_is_read_as_its_set_is(draw):
    write(draw, [HEALTHY], "set/test")
    write(draw, [SICK], "set/train")
    assert_read()


def test_lesions_alone_mix_with_whole_masks():
    write(shades(0, 1, 2))
    write(shades(0, 0, 255), [SICK], mask="masks/z.png", image="images/z.jpg")
    assert_read([HEALTHY, SICK, SPOTS])


@pytest.mark.parametrize(
    ("name", "text", "draw"),
    [
        ("class_names.txt", "_background_\ndisease\nleaf", palette(0, 2, 1)),
        ("class_names.txt", "_background_\n2 spot, brown\nruler\nTomato leaf", palette(0, 3, 1)),
        ("labels.txt", "__ignore__\n_background_\nleaf_rust\nleaf", shades(0, 2, 1)),
        ("labelmap.txt", "# label\nbackground:0,0,0::\nleaf:250,50,83::\nlesion:61,245,61::", shades(*CVAT)),
        ("labelmap.txt", "background:0,0,0::\nlesion:9,9,90::\nleaf:250,50,83::", shades(0, 2, 1)),
        ("label_colors.txt", "250 50 83 leaf\n61 245 61 necrosis", shades(*CVAT)),
        ("class_dict.csv", "name,r,g,b\nleaf,250,50,83\nlesion,61,245,61", shades(*CVAT)),
        ("masks/_classes.csv", "Pixel Value, Class\n0, background\n1, blight\n2, leaf", shades(0, 2, 1)),
        ("classes.txt", "rust\nhealthy\nblight", shades(0, 1, 2)),  # a classifier's
    ],
)
def test_a_label_file_decides(name, text, draw):
    write(draw)
    Path("set", name).write_text(text)
    assert_read()


@pytest.mark.parametrize(
    ("draw", "shown", "values", "truths"),
    [
        (shades(0, 0, 1), "0, 1,", "1=lesion", [SPOTS * 0, SPOTS]),
        (palette(0, 1, 1), "0, 1,", "1=leaf", [HEALTHY, HEALTHY]),
        (shades((0, 0, 0), (0, 0, 0), (0, 255, 0)), "0/255/0", "0/255/0=lesion", [SPOTS * 0, SPOTS]),
        (palette(0, 2, 1), "surrounds", "2=leaf,1=lesion", [HEALTHY, SICK]),
        (shades(*CVAT), "surrounds", "250/50/83=leaf, 61/245/61=lesion", [HEALTHY, SICK]),
        (shades(0, 38, 75), "0, 38, 75", "38=leaf,75=lesion", [HEALTHY, SICK]),
        (shades(0, 1, 255), "what 255 means", "1=leaf,255=lesion", [HEALTHY, SICK]),
        (shades(255, 255, 0), "fills most", "255=background,0=lesion", [SPOTS * 0, SPOTS]),
    ],
)
def test_an_unclear_set_stops_until_it_is_explained(draw, shown, values, truths):
    write(draw)
    with pytest.raises(UsageError, match=f"{shown}.*mask_values"):
        find_pairs(Path("set"))
    assert_read(truths, values)


def test_an_unknown_name_stops_and_the_meaning_is_stated(caplog):
    write(palette(0, 2, 1))
    Path("set/class_names.txt").write_text("_background_\nroya\nleaf")
    with pytest.raises(UsageError, match=r"what 1 \(roya\) means"):
        find_pairs(Path("set"))
    with caplog.at_level(logging.INFO, "cropguard"):
        assert_read(values="roya=lesion")
    assert "leaf is 2 (leaf); lesion is 1 (roya)" in caplog.messages[-1]


def test_one_set_does_not_speak_for_another():
    write(shades(0, 1, 2), folder="set/a")
    write(shades(0, 0, 1), [SICK], folder="set/b")
    Path("set/a/class_names.txt").write_text("background\nleaf\nlesion")
    for values, cause in [(None, "leaves or lesions"), ("1=lesion", "contradicts"), ("7=leaf", "names none")]:
        with pytest.raises(UsageError, match=cause):
            find_pairs(Path("set"), values)
    Path("set/b/class_names.txt").write_text("background\nlesion")
    assert_read([HEALTHY, SICK, SPOTS])


@pytest.mark.parametrize(
    ("part", "names"),
    [
        (1, ["Leaf", "healthy", "maize_leaf", "healthy tissue", "leaf_2"]),
        (2, ["leaf spot", "Lesions", "chlorosis", "diseased_area", "Late blight"]),
        (None, ["diseased leaf", "rust_leaf", "no lesion", "stem", "foreground", "symptomless", "2"]),
    ],
)
def test_only_plain_names_are_understood(part, names):
    assert {name: part_named(name) for name in names} == dict.fromkeys(names, part)


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("images/{}.jpg", "masks/{}_mask.tif"),
        ("{}.jpg", "{}_mask.png"),
        ("JPEGImages/{}.jpg", "SegmentationClass/{}.png"),
    ],
)
def test_layouts_of_tools(image, mask, caplog):
    write(shades(0, 1, 2), mask=mask, image=image)
    assert_read()
    assert "have no mask" not in caplog.text


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (shades(0, 0, 255), SPOTS),
        (shades((0, 0, 0), (0, 0, 0), (255, 0, 0)), SPOTS),
        (shades(0, 128, 255), SICK),
        (shades((0, 0, 0), (0, 200, 0), (255, 0, 0)), SICK),
    ],
)
@pytest.mark.parametrize(("mask", "blur"), [("masks/{}_mask.jpg", 0), ("masks/{}.png", 0.5)])
def test_soft_edges(draw, truth, mask, blur):
    write(lambda labels: draw(labels).filter(ImageFilter.GaussianBlur(blur)), [SICK], mask=mask)
    assert_read([truth], wrong=0.01)


def test_small_numbers_do_not_survive_jpeg(caplog):
    write(shades(0, 1, 2), mask="masks/{}.jpg")
    assert not readable(find_pairs(Path("set")))
    assert "again as PNG" in caplog.text


def corners(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def test_labelme_json(caplog):
    leaf = {"label": "leaf", "points": corners(10, 8, 79, 55), "shape_type": "polygon"}
    spot = {"label": "rust", "points": corners(30, 20, 49, 35), "shape_type": "polygon"}
    for index, shapes in enumerate([[leaf], [spot, leaf], [], [leaf, spot | {"shape_type": "rectangle"}]]):
        photo(f"set/{index}.jpg")
        content = {"shapes": shapes, "imageWidth": 96, "imageHeight": 64}
        Path(f"set/{index}.json").write_text(json.dumps(content))
    masks = [pair.read().labels for pair in readable(find_pairs(Path("set")))]
    assert np.array_equal(masks, [HEALTHY, SICK])
    assert "nothing is drawn" in caplog.text and "marked by a rectangle" in caplog.text


@pytest.mark.parametrize(
    "spot",
    [
        [np.ravel(corners(30, 20, 50, 36)).tolist()],
        {"size": [64, 96], "counts": [1940, *[16, 48] * 19, 16, 2972]},
        {"size": [64, 96], "counts": "dl1`0`1" + "0" * 37 + "\\k2"},
    ],
)
def test_coco(spot):
    leaf = [np.ravel(corners(10, 8, 80, 56)).tolist()]
    for split, outlines in {"train": [(1, leaf)], "val": [(2, spot), (1, leaf)]}.items():
        photo(f"set/images/{split}/a.jpg")
        content = {
            "images": [{"id": 7, "file_name": "a.jpg", "width": 96, "height": 64}],
            "categories": [{"id": 1, "name": "leaf"}, {"id": 2, "name": "lesion"}],
            "annotations": [{"image_id": 7, "category_id": id, "segmentation": it} for id, it in outlines],
        }
        place(f"set/annotations/instances_{split}.json").write_text(json.dumps(content))
    assert_read()
    photo("set/images/other/a.jpg")
    with pytest.raises(CropGuardError, match="could hold the mask"):
        find_pairs(Path("set"))


def test_a_new_meaning_reaches_the_fingerprint_and_the_cached_targets():
    write(shades(0, 1, 2), [SICK])
    digests, areas = set(), []
    for values, names in [(None, ""), ("1=lesion,2=leaf", ""), (None, "background\nlesion\nleaf")]:
        Path("set/class_names.txt").write_text(names)
        digests.add(MaskOptions(Path("set"), mask_values=values).fingerprint().digest)
        (pair,), _ = MaskDataModule("set", val=0, mask_values=values).pairs
        areas.append(np.count_nonzero(load_scene(pair, 64)[1][..., LESION_PLANE]))
        assert repr(pair).endswith("leaf=None, collection='set', split='train')")
    assert len(digests) == 3
    assert areas == [320, 3040, 3040]


@pytest.mark.parametrize(
    "command",
    [
        "segment score",
        "segment fit",
        "fit --config segmenter.yaml --data.val 0 --data.crop 64 --data.batch_size 2 --trainer.max_steps 1",
    ],
)
def test_each_command_asks_and_takes_the_answer(cli, command):
    write(shades(0, 0, 1), [SICK])
    arguments = [*command.split(), "--data.root", "set"]
    asked = cli(*arguments)
    assert asked.status == 2 and '--data.mask_values "1=PART"' in asked.err
    told = cli(*arguments, "--data.mask_values", "1=lesion")
    assert told.status == 0, told.err
    assert "lesion is 1" in told.err


def test_photos_are_not_taken_for_masks(sample):
    for path in sorted(sample.glob("*/*.jpg"))[::6]:
        with pytest.raises(CropGuardError, match="looks like a photo"):
            values_in(path)
