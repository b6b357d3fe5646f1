"""How much of a leaf is diseased, and how many leaves are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

import cv2
import numpy as np

from cropguard.data.photo.mask_values import LESION
from cropguard.data.photo.reading import Pixels

DISEASED_FROM = 0.5  # percent; below it, specks and glare outnumber lesions

# Diseases of the whole plant or the whole leaf, whose harm is not the area of spots.
_SYSTEMIC = re.compile(
    r"wilt|virus|viral|viroid|mosaic|curl|greening|h(ua|au)nglongbing|phytoplasma|yellows|stunt|tungro"
    r"|deficien|mite|\b(hlb|t?ylcv|tmv|tomv|cmv|cmd|cbsd|msv|mln|pvy|tswv)\b|病毒|花叶|枯萎|萎蔫|青枯|黄龙"
)


@dataclass(frozen=True)
class Measurement:
    leaf_pixels: int  # lesions included
    lesion_areas: tuple[int, ...]  # in pixels, largest first

    @property
    def lesions(self) -> int:
        return len(self.lesion_areas)

    @property
    def lesion_pixels(self) -> int:
        return sum(self.lesion_areas)

    @property
    def severity(self) -> float | None:
        """Percent of the leaf's area. None when there is no leaf."""
        return 100 * self.lesion_pixels / self.leaf_pixels if self.leaf_pixels else None


def measure(mask: Pixels) -> Measurement:
    """Areas in a mask of 0 background, 1 leaf and 2 lesion. Lesions that touch count as one."""
    lesion = np.ascontiguousarray(mask == LESION)
    areas: list[int] = []
    if lesion.any():
        left, top, width, height = cv2.boundingRect(lesion.view(np.uint8))
        lesion = lesion[top : top + height, left : left + width]
        _, parts = cv2.connectedComponents(lesion.view(np.uint8))
        areas = np.bincount(parts[lesion])[1:].tolist()
    return Measurement(int(np.count_nonzero(mask)), tuple(sorted(areas, reverse=True)))


def area_matters(label: str) -> bool:
    """Whether lesion area says how bad this class is. It does not for wilts, viruses, mites and the like."""
    return not _SYSTEMIC.search(label.lower().replace("_", " "))


def summarise(severities: Iterable[float | None]) -> dict[str, float | None]:
    """Incidence and mean severity, in percent, over the photos in which a leaf was found."""
    photos = list(severities)
    measured = [severity for severity in photos if severity is not None]
    diseased = sum(severity >= DISEASED_FROM for severity in measured)
    return {
        "photos": len(photos),
        "measured": len(measured),
        "diseased": diseased,
        "incidence": round(100 * diseased / len(measured), 1) if measured else None,
        "mean_severity": round(fmean(measured), 2) if measured else None,
    }
