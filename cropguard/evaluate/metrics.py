"""Scores of predicted against true class indices, with 95% intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Z = NormalDist().inv_cdf(0.975)


def wilson(right: float, total: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    if not total:
        return 0.0, 1.0
    centre = (right + Z**2 / 2) / (total + Z**2)
    half = Z * math.sqrt(right * (total - right) / total + Z**2 / 4) / (total + Z**2)
    return max(0.0, centre - half), min(1.0, centre + half)


def grouped_interval(is_right: ArrayLike, groups: Sequence[str]) -> tuple[float, float]:
    """Wilson's interval, widened as far as photos of one group tend to be right or wrong together."""
    hits = np.asarray(is_right, dtype=float)
    share = float(hits.mean())
    residuals = np.bincount(np.unique(groups, return_inverse=True)[1], weights=hits - share)
    if 0 < share < 1 and len(residuals) > 1:
        design_effect = float((residuals**2).sum()) / (len(hits) * share * (1 - share))
        effective = len(hits) / max(design_effect, 1.0)
    else:  # nothing shows how alike a group's photos are, so each group counts once
        effective = len(residuals)
    return wilson(share * effective, effective)


def accuracy(is_right: ArrayLike, groups: Sequence[str]) -> dict[str, Any]:
    share = float(np.mean(np.asarray(is_right)))
    return {"photos": len(groups), "accuracy": share, "interval": grouped_interval(is_right, groups)}


def chance_of_gain(
    candidate_is_right: ArrayLike, baseline_is_right: ArrayLike, groups: Sequence[str]
) -> float:
    """One-sided sign test over groups: how often an equal model would win this many of them by luck."""
    from scipy.stats import binomtest  # slow to import

    gain = np.asarray(candidate_is_right, dtype=float) - np.asarray(baseline_is_right, dtype=float)
    per_group = np.bincount(np.unique(groups, return_inverse=True)[1], weights=gain)
    wins, decided = int((per_group > 0).sum()), int((per_group != 0).sum())
    return float(binomtest(wins, decided, alternative="greater").pvalue) if decided else 1.0


def classification_scores(
    truth: ArrayLike, predicted: ArrayLike, classes: Sequence[str], groups: Sequence[str]
) -> dict[str, Any]:
    """Macro scores average the classes that have photos. The matrix's rows are truth.

    A class with none has no recall, and each answer that names it has already cost another class's recall.
    """
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    confusion = np.zeros((len(classes), len(classes)), dtype=int)
    np.add.at(confusion, (truth, predicted), 1)
    hits, photos, answers = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    per_class = {
        "precision": hits / np.maximum(answers, 1),
        "recall": hits / np.maximum(photos, 1),
        "f1": 2 * hits / np.maximum(photos + answers, 1),
        "iou": hits / np.maximum(photos + answers - hits, 1),
    }
    occurring = np.flatnonzero(photos + answers).tolist()
    return {
        **accuracy(truth == predicted, groups),
        **{f"macro_{name}": float(values[photos > 0].mean()) for name, values in per_class.items()},
        "per_class": {
            classes[index]: {"photos": int(photos[index])}
            | {name: float(values[index]) for name, values in per_class.items()}
            for index in occurring
        },
        "classes": list(classes),
        "confusion": confusion.tolist(),
    }
