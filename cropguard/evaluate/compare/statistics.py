"""Intervals and paired tests for scores that vary with the photos and with the training seed.

Photos of one leaf are not independent, so the photos' share of the variance is taken over groups.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from cropguard.evaluate.metrics import Z, grouped_interval

Hits = NDArray[np.float64]  # [seeds, photos]: 1 where the answer was right


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def accuracy(hits: Hits, groups: Sequence[str]) -> Estimate:
    """The 95% interval that `test` gives, widened by the seeds' spread."""
    mean, over_seeds = float(hits.mean()), Z * math.sqrt(_variance_over_seeds(hits))
    below, above = (math.hypot(end - mean, over_seeds) for end in grouped_interval(hits.mean(0), groups))
    return Estimate(mean, max(mean - below, 0.0), min(mean + above, 1.0))


def paired_difference(hits: Hits, reference: Hits, groups: Sequence[str]) -> tuple[Estimate, float]:
    """The gain in accuracy on the same photos, with its 95% interval, and the two-sided p of no gain.

    This is McNemar's test with continuity correction, summed by group, with the seeds' variance added.
    """
    gains = hits - reference
    mean, correction = float(gains.mean()), 1 / len(groups)
    variances = np.array([_variance_over_groups(gains, groups), _variance_over_seeds(gains)])
    if not variances.any():
        return Estimate(mean, -correction, correction), 1.0
    freedoms = np.maximum([len(set(groups)) - 1, len(gains) - 1], 1)
    spread = stats.t(variances.sum() ** 2 / (variances**2 / freedoms).sum(), scale=np.sqrt(variances.sum()))
    half = float(spread.ppf(0.975)) + correction
    p = float(2 * spread.sf(max(abs(mean) - correction, 0)))
    return Estimate(mean, max(mean - half, -1.0), min(mean + half, 1.0)), p


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted for their number: among ten equal rows, one would often look better by chance."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted[np.argsort(order)]]


def _variance_over_groups(gains: Hits, groups: Sequence[str]) -> float:
    sums = np.bincount(np.unique(groups, return_inverse=True)[1], gains.mean(0))
    return float((sums**2).sum() / len(groups) ** 2)


def _variance_over_seeds(hits: Hits) -> float:
    return float(hits.mean(1).var(ddof=1) / len(hits)) if len(hits) > 1 else 0.0
