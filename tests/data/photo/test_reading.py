import os
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from cropguard.data.photo.listing import find_photos
from cropguard.data.photo.reading import (
    PhotoError,
    photo_size,
    photo_time,
    read_for_model,
    read_mask,
    read_photo,
)

FIXTURES = Path(__file__).parent / "fixtures"
COLOURS = np.array([[(200, 60, 50), (70, 150, 60)], [(60, 80, 190), (210, 190, 90)]], dtype=np.uint8)
CLEAN = COLOURS.repeat(32, axis=0).repeat(48, axis=1)
LABELS = np.array([[0, 1], [2, 1]], dtype=np.uint8).repeat(32, axis=0).repeat(48, axis=1)
# How a camera stores the upright picture, for each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def save(name, image, orientation=None, **options):
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][ExifTags.Base.Orientation] = orientation
        image = STORED[orientation](image)
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(name, **options)
    return Path(name)


def assert_clean(pixels, within=3):
    assert pixels.shape == CLEAN.shape and pixels.dtype == np.uint8
    assert np.abs(pixels[16::32, 24::48].astype(int) - COLOURS).max() <= within


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_start(width, height, depth, colour_type):
    return b"\x89PNG\r\n\x1a\n" + chunk(
        b"IHDR", struct.pack(">IIB4B", width, height, depth, colour_type, 0, 0, 0)
    )


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp", "tiff", "avif"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_back_upright(kind, orientation):
    path = save(f"a.{kind}", CLEAN, orientation)
    assert_clean(read_photo(path))
    assert photo_size(path) == (96, 64)


@pytest.mark.parametrize("name", ["upright.heic", "sideways.heic"])
def test_heic_whatever_its_name(name):
    """The fixtures are CLEAN, encoded by libheif, in orientations 1 and 6."""
    Path("a.JPG").write_bytes((FIXTURES / name).read_bytes())
    assert_clean(read_photo(Path("a.JPG")))
    assert photo_size(Path("a.JPG")) == (96, 64)


def test_png_orientation_written_after_the_pixels():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    plain = save("a.png", STORED[6](CLEAN)).read_bytes()
    Path("a.png").write_bytes(plain[:-12] + chunk(b"eXIf", exif.tobytes()[6:]) + plain[-12:])
    assert_clean(read_photo(Path("a.png")), within=0)
    assert photo_size(Path("a.png")) == (96, 64)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "GIF"])
@pytest.mark.parametrize("name", ["a.JPG", "a.heic", "a", "叶 é, 1?.dat"])
def test_the_bytes_decide_the_format(kind, name):
    path = save(name, CLEAN, format=kind)
    assert find_photos(Path()) == [path]
    assert_clean(read_photo(path))


@pytest.mark.parametrize(("mode", "name"), [("CMYK", "a.jpg"), ("CMYK", "a.tif"), ("RGBA", "a.png")])
def test_pixel_formats(mode, name):
    assert_clean(read_photo(save(name, Image.fromarray(CLEAN).convert(mode))))


def test_palette_grey_and_mpo():
    image = Image.fromarray(CLEAN)
    assert_clean(read_photo(save("a.png", image.quantize(4))), within=0)
    assert (read_photo(save("b.png", CLEAN[..., 0])) == CLEAN[..., :1]).all()
    assert_clean(read_photo(save("a.mpo", image, save_all=True, append_images=[image.rotate(180)])))


def test_what_is_transparent_is_white():
    pixels = read_photo(save("a.png", np.dstack([CLEAN, (LABELS > 0) * np.uint8(255)])))
    assert (pixels[LABELS == 0] == 255).all() and (pixels[LABELS > 0] == CLEAN[LABELS > 0]).all()


def test_sixteen_bits_are_scaled():
    deep = CLEAN.astype(np.uint16) * 257
    for name in ("a.png", "a.tif"):
        assert (read_photo(save(name, deep[..., 1])) == CLEAN[..., 1:2]).all()
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in deep)
    Path("b.png").write_bytes(
        png_start(96, 64, 16, 2) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    )
    assert_clean(read_photo(Path("b.png")), within=0)


def srgb_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def test_display_p3_is_converted_in_every_thread():
    profile = bytearray(srgb_profile())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.2920, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in primaries.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    to_p3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
    linear = ((CLEAN / 255 + 0.055) / 1.055) ** 2.4 @ to_p3.T
    stored = ((1.055 * linear ** (1 / 2.4) - 0.055) * 255).round().astype(np.uint8)
    assert np.abs(stored.astype(int) - CLEAN).max() > 15
    paths = [save(f"a.{kind}", stored, icc_profile=bytes(profile)) for kind in ("jpg", "png", "webp", "tif")]
    with ThreadPoolExecutor(4) as pool:
        for pixels in pool.map(read_photo, paths * 8):
            assert_clean(pixels, within=4)


@pytest.mark.parametrize(
    "options", [{}, {"icc_profile": srgb_profile()}, {"icc_profile": b"bad", "exif": b"Exif\0\0x"}]
)
def test_small_photos_have_exactly_pillows_pixels(options):
    path = save("a.jpg", np.random.default_rng(0).integers(256, size=(63, 200, 3), dtype=np.uint8), **options)
    with Image.open(path) as plain:
        assert np.array_equal(read_photo(path, at_least=32), plain)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_large_photos_come_back_reduced(name):
    assert read_photo(save(name, CLEAN, orientation=6), at_least=16).shape == (16, 24, 3)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "HEIC"])
def test_truncated_files_are_named(kind):
    whole = (FIXTURES / "upright.heic" if kind == "HEIC" else save("whole", CLEAN, format=kind)).read_bytes()
    Path("cut.jpg").write_bytes(whole[:-40])
    for at_least in (None, 8):
        with pytest.raises(PhotoError, match=r"cut\.jpg: truncated"):
            read_photo(Path("cut.jpg"), at_least)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.jpg", b"", "empty"), ("a.jpg", b"<html>", "not a JPEG"), ("a.NEF", b"II*\0", "camera raw")],
)
def test_other_files_are_found_and_named(name, content, cause):
    Path(name).write_bytes(content)
    assert find_photos(Path()) == [Path(name)]
    with pytest.raises(PhotoError, match=f"{name}: .*{cause}"):
        read_photo(Path(name))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_limit_is_200_megapixels_and_needs_only_the_header():
    for name, height in (("at.png", 10_000), ("over.png", 10_001)):
        Path(name).write_bytes(png_start(20_000, height, 8, 2) + chunk(b"IDAT", b""))
    assert photo_size(Path("at.png")) == (20_000, 10_000)
    with pytest.raises(PhotoError, match="limit of 200 megapixels"):
        read_photo(Path("over.png"))


def test_the_time_is_the_cameras():
    exif = Image.Exif()
    exif[ExifTags.Base.DateTime] = "2020:01:01 00:00:00"
    assert photo_time(save("a.jpg", CLEAN, exif=exif)) is None
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    tags |= {ExifTags.Base.DateTimeOriginal: "1970:01:02 00:00:01", ExifTags.Base.SubsecTimeOriginal: "25"}
    assert photo_time(save("a.jpg", CLEAN, exif=exif)) == 86_401.25
    tags[ExifTags.Base.DateTimeOriginal] = "0000:00:00 00:00:00"
    assert photo_time(save("a.jpg", CLEAN, exif=exif)) is None


@pytest.mark.parametrize("orientation", STORED)
def test_masks_line_up(orientation):
    photo = save("a.jpg", CLEAN, orientation)
    masks = [
        save("upright.png", LABELS),
        save("tagged.png", LABELS, orientation),
        save("half.png", LABELS[::2, ::2]),
    ]
    if orientation > 4:
        masks.append(save("stored.png", STORED[orientation](LABELS)))
    for mask in masks:
        assert np.array_equal(read_mask(mask, photo).labels, LABELS)


def paletted(indices, palette):
    image = Image.fromarray(indices)
    image.putpalette(np.array(palette, dtype=np.uint8).tobytes())
    return image


@pytest.mark.parametrize(
    "image",
    [
        LABELS,
        LABELS.astype(np.uint16),
        np.dstack([LABELS] * 3),
        np.uint8([0, 128, 255])[LABELS],
        np.uint8([(0, 0, 0), (0, 176, 0), (255, 0, 0)])[LABELS],
        np.uint8([(255, 255, 255), (0, 255, 0), (150, 75, 0)])[LABELS],
        paletted(LABELS, [(0, 0, 0), (128, 0, 0), (0, 128, 0)]),
        paletted(2 - LABELS, [(255, 0, 0), (0, 255, 0), (0, 0, 0)]),
        paletted(LABELS, [(0, 0, 0), (0, 0, 255), (255, 255, 0)]),
        paletted(LABELS, [(68, 1, 84), (33, 145, 140), (253, 231, 37)]),
    ],
)
def test_masks_of_leaf_and_lesion(image):
    labels, knows_leaf = read_mask(save("m.png", image))
    assert knows_leaf and np.array_equal(labels, LABELS)


LESIONS = (LABELS == 2).astype(np.uint8)


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("m.png", LESIONS * 255),
        ("m.jpg", LESIONS * 255),
        ("m.png", LESIONS > 0),
        ("m.png", np.uint8([(0, 0, 0), (128, 0, 0)])[LESIONS]),
        ("m.png", np.uint8([(9, 9, 9, 0), (255, 0, 0, 255)])[LESIONS]),
        ("m.png", paletted(LESIONS, [(0, 0, 0), (128, 0, 0), (0, 128, 0)])),
    ],
)
def test_masks_of_lesions_alone(name, image):
    labels, knows_leaf = read_mask(save(name, image))
    assert not knows_leaf and np.array_equal(labels, LESIONS * 2)


def test_unclear_masks_are_refused():
    with pytest.raises(PhotoError, match="values 0, 3, 6"):
        read_mask(save("m.png", LABELS * 3))
    with pytest.raises(PhotoError, match="looks like a photo"):
        read_mask(save("m.png", np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)))
    with pytest.raises(PhotoError, match=r"is 64x64, but its photo a\.jpg is 96x64"):
        read_mask(save("m.png", LABELS[:, :64]), save("a.jpg", CLEAN))


def test_junk_is_skipped_and_links_are_followed_once():
    junk = [".ipynb_checkpoints/a.jpg", "__MACOSX/a/b.jpg", "a/._x.jpg", "a/Thumbs.db", "a/@eaDir/x.jpg"]
    for name in [*junk, "masks/a/x.jpg.png", "runs/1/x.png", "a/x.jpg", "../elsewhere/y.jpg"]:
        Path("data", name).parent.mkdir(parents=True, exist_ok=True)
        save(Path("data", name), CLEAN, format="PNG")
    Path("data/runs/1/run.json").write_text("{}")
    Path("data/a/notes.txt").write_text("BMX")
    os.mkfifo("data/a/pipe")
    for link, target in {"b": "../elsewhere", "a/up": "..", "a/out": "../..", "a/self": "self"}.items():
        Path("data", link).symlink_to(target)
    assert find_photos(Path("data")) == [Path("data/a/x.jpg"), Path("data/b/y.jpg")]


def test_reading_and_finding_import_nothing_heavy():
    save("a.jpg", CLEAN)
    code = (
        "import sys, cropguard.data.source, cropguard.data.datasets.sample, cropguard.data.photo as p; "
        "p.read_photo('a.jpg');"
        "print({'torch', 'cv2', 'scipy', 'sklearn', 'pandas', 'pi_heif'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(("size", "shape"), [((1024, 1024), (1024, 1024)), ((4000, 3000), (750, 1000))])
def test_a_model_is_shown_every_pixel_of_all_but_large_photos(tmp_path, size, shape):
    Image.new("RGB", size).save(tmp_path / "leaf.jpg")
    assert read_for_model(tmp_path / "leaf.jpg", 64).shape[:2] == shape


@pytest.mark.parametrize("size", [(70_000, 2), (1, 70_000), (20_000_000, 1)])
def test_a_strip_is_refused_from_its_header(tmp_path, size):
    Image.new("1", size).save(tmp_path / "strip.png")
    for read in (read_photo, read_mask, photo_size):
        with pytest.raises(PhotoError, match="limit of 65,500 pixels a side"):
            read(tmp_path / "strip.png")
