"""Whether confidence means what it says, and what the refusals cost."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cropguard.evaluate.metrics import accuracy
from cropguard.nn.statuses import OK, STATUSES

BINS = 10


def reliability(confidence: NDArray[Any], is_right: NDArray[Any]) -> list[dict[str, float]]:
    """The photos, mean confidence and accuracy of each tenth of the scale that has photos."""
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    return [
        {
            "photos": int(own.sum()),
            "confidence": float(confidence[own].mean()),
            "accuracy": is_right[own].mean(),
        }
        for own in (bins == number for number in np.unique(bins))
    ]


def trust_scores(
    confidence: NDArray[Any], is_right: NDArray[Any], statuses: NDArray[Any], groups: Sequence[str]
) -> dict[str, Any]:
    """Accuracy on all photos and on those answered, each status's share, and expected calibration error."""
    gaps = (it["photos"] * abs(it["confidence"] - it["accuracy"]) for it in reliability(confidence, is_right))
    answered = statuses == OK
    its_groups = np.array(groups)[answered].tolist()
    return accuracy(is_right, groups) | {
        "calibration_error": float(sum(gaps) / len(confidence)),
        "statuses": {name: float(np.mean(statuses == code)) for code, name in enumerate(STATUSES)},
        "answered": accuracy(is_right[answered], its_groups) if its_groups else None,
    }
