"""When and where a photo was taken."""

from contextlib import suppress
from datetime import datetime, timedelta

from PIL import ExifTags, Image


def taken(exif: Image.Exif) -> datetime | None:
    """By the camera's own clock."""
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    # The plain DateTime tag is left alone: editors set it, so a batch resize would look like one burst.
    text = tags.get(ExifTags.Base.DateTimeOriginal) or tags.get(ExifTags.Base.DateTimeDigitized)
    fraction = str(tags.get(ExifTags.Base.SubsecTimeOriginal, "")).strip("\0 ")
    with suppress(ValueError):
        time = datetime.strptime(str(text)[:19], "%Y:%m:%d %H:%M:%S")
        return time + timedelta(seconds=float(f"0.{fraction}") if fraction.isdecimal() else 0.0)
    return None


def position(exif: Image.Exif) -> tuple[float, float] | None:
    """Latitude and longitude, in degrees north and east."""
    tags = {ExifTags.GPSTAGS.get(key): value for key, value in exif.get_ifd(ExifTags.IFD.GPSInfo).items()}

    def degrees(name: str, negative: str) -> float:
        size = sum(float(part) / 60**place for place, part in enumerate(tags[name]))
        return round(-size if tags[f"{name}Ref"].upper().startswith(negative) else size, 7)

    with suppress(KeyError, TypeError, ValueError, AttributeError, ZeroDivisionError):
        latitude, longitude = degrees("GPSLatitude", "S"), degrees("GPSLongitude", "W")
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):  # no fix gives 0 or NaN
            return latitude, longitude
    return None
