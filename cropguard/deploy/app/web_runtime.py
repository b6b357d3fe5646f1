"""onnxruntime-web's two files (MIT), pinned by hash."""

import hashlib
import logging
import tarfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from cropguard.data.photo.cache import cache_folder
from cropguard.errors import CropGuardError, UsageError
from cropguard.io.files import atomic
from cropguard.io.http import fetch
from cropguard.wording import option

log = logging.getLogger(__name__)

VERSION = "1.31.1"
URL = f"https://registry.npmjs.org/onnxruntime-web/-/onnxruntime-web-{VERSION}.tgz"
HASHES = {
    "ort.wasm.bundle.min.mjs": "51bd7168175767324ab0acfcfc4ca94a096a3826e3ebac9ccc4f195eb865f8dd",
    "ort-wasm-simd-threaded.wasm": "4b884c203b0fa48d057be3332c65513ff85aa3c5bddd6946acc0fab7ecda001d",
}
_WANTED = f"{' and '.join(HASHES)} from the dist folder of onnxruntime-web {VERSION}"


def runtime_files(folder: Path | None) -> dict[str, Path]:
    """By their names in the app. From `folder`, or else downloaded once into the user's cache."""
    if folder and not _is_whole(folder):
        raise UsageError(f"{folder} must hold {_WANTED}, unchanged.")
    if not folder:
        folder = cache_folder() / f"onnxruntime-web-{VERSION}"
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not _is_whole(folder):
                _download(folder)
    # Many servers do not know that .mjs is JavaScript.
    return dict(zip(("ort.js", "ort.wasm"), (folder / name for name in HASHES), strict=True))


def _is_whole(folder: Path) -> bool:
    return all(
        (folder / name).is_file() and hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest
        for name, digest in HASHES.items()
    )


def _download(folder: Path) -> None:
    remedy = f"Try again, or give {option('app.runtime')} a folder with {_WANTED}."
    log.info("Downloading onnxruntime-web %s (35 MB), once.", VERSION)
    try:
        fetch(URL, archive := folder / "package.tgz")
    except CropGuardError as error:
        raise CropGuardError(f"Could not download {URL}. {remedy}") from error
    # If it is damaged, the hashes tell.
    with suppress(tarfile.TarError, KeyError, EOFError), tarfile.open(archive) as package:
        for name in HASHES:
            if file := package.extractfile(f"package/dist/{name}"):
                with atomic(folder / name) as partial:
                    partial.write_bytes(file.read())
    archive.unlink()
    if not _is_whole(folder):
        raise CropGuardError(f"What {URL} gave is not onnxruntime-web {VERSION}. {remedy}")
