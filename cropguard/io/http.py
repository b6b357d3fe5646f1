"""Fetching one large file over HTTP, carrying on from what is already there."""

import errno
import logging
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from cropguard.errors import CropGuardError
from cropguard.progress import track
from cropguard.wording import option

log = logging.getLogger(__name__)

MEGABYTE = 2**20
ATTEMPTS = 3
TIMEOUT_SECONDS = 60


def fetch(url: str, path: Path) -> None:
    """Complete `path` from `url`. After a failure the part that arrived stays, for the next call."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            _fetch_rest(url, path)
            return
        except HTTPError as error:
            error.close()
            if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and path.exists():
                return  # nothing is left to fetch
            if error.code < HTTPStatus.INTERNAL_SERVER_ERROR or attempt == ATTEMPTS:
                raise CropGuardError(
                    f"{url} answered {error.code} {error.reason}. Try later, or give {option('url')} a "
                    "mirror."
                ) from None
        except (OSError, HTTPException) as error:
            if getattr(error, "errno", None) == errno.ENOSPC:
                raise CropGuardError("The disk is full. Make room, and run the same command again.") from None
            if attempt == ATTEMPTS:
                raise CropGuardError(
                    f"The download of {url} stopped: {getattr(error, 'reason', error)}. "
                    "Run the same command again to carry on."
                ) from None


def _fetch_rest(url: str, path: Path) -> None:
    note = path.with_suffix(".origin")  # the address and the version that the bytes so far came from
    origin, _, version = note.read_text(encoding="utf-8").partition("\n") if note.exists() else ("", "", "")
    have = path.stat().st_size if path.exists() and origin == url else 0
    headers = {"Range": f"bytes={have}-", **({"If-Range": version} if version else {})} if have else {}
    with urlopen(Request(url, headers=headers), timeout=TIMEOUT_SECONDS) as response:
        resumed = response.status == HTTPStatus.PARTIAL_CONTENT
        if have and not resumed:
            log.info("The server cannot carry on from where the download stopped, so it starts again.")
        size = response.length
        with path.open("ab" if resumed else "wb") as file:
            tag = response.headers.get("ETag", "")
            version = tag if tag.startswith('"') else response.headers.get("Last-Modified", "")
            note.write_text(f"{url}\n{version}", encoding="utf-8")
            chunks = iter(lambda: response.read(MEGABYTE), b"")
            if size:
                file.writelines(track(chunks, "Downloading (MB)", -(-size // MEGABYTE)))
            else:
                for megabytes, chunk in enumerate(chunks, start=1):
                    file.write(chunk)
                    if megabytes % 100 == 0:
                        log.info("Downloaded %d MB; the server does not say of how many.", megabytes)
        if response.length:
            raise ConnectionError("the connection closed early")
