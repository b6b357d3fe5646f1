"""Fitting a classifier's temperature and its two thresholds to validation photos."""

import logging
import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from cropguard.nn.refusals import LEAST_CONFIDENCE, Refusals, tempered

log = logging.getLogger(__name__)

LEAST_PHOTOS = 30
FAMILIAR_SHARE = 0.97
UNCALIBRATED_MARGIN = 2.1  # new leaves lie further out than those that it learnt from


@torch.no_grad()
def calibrate(
    refusals: Refusals,
    features: Tensor,
    logits: Tensor,
    labels: Tensor,
    datasets: Sequence[str],
    error_rate: float,
) -> None:
    """From validation photos. With several datasets, each threshold is the one that suits the hardest."""
    distance = refusals.distance(features)
    refusals.temperature.copy_(_fit_temperature(logits, distance, labels))
    confidence, answers = tempered(logits, distance, refusals.temperature).softmax(dim=1).max(dim=1)
    parts = {name: torch.tensor([name == each for each in datasets]) for name in sorted(set(datasets))}
    large = [part for part in parts.values() if part.sum() >= LEAST_PHOTOS]
    if small := [name for name, part in parts.items() if part.sum() < LEAST_PHOTOS]:
        log.warning(
            "These have too few validation photos for an error rate of their own: %s.", ", ".join(small)
        )
    is_right, whole = answers == labels, torch.ones(len(labels), dtype=torch.bool)
    refusals.unsure_below.fill_(
        max(least_confidence(confidence[p], is_right[p], error_rate) for p in (whole, *large))
    )
    refusals.unfamiliar_above.fill_(max(_furthest_familiar(distance[part]) for part in parts.values()))
    refusals.error_rate.fill_(error_rate)
    refusals.photos.fill_(len(labels))
    if refusals.unsure_below >= 1:
        log.warning(
            "At no confidence are its validation answers wrong under %g%% of the time, so it will always be "
            "unsure. Add photos, train longer, or raise --model.error_rate.",
            100 * error_rate,
        )
        return
    log.info(
        "Calibrated on %d validation photos: for at most %g%% errors, answers need %.0f%% confidence.",
        *(len(labels), 100 * error_rate, 100 * float(refusals.unsure_below)),
    )


@torch.no_grad()
def leave_uncalibrated(refusals: Refusals, features: Tensor, validation_photos: int) -> None:
    """`features` are those of every photo at hand, so that only a picture far beyond them is unfamiliar."""
    refusals.unfamiliar_above.fill_(UNCALIBRATED_MARGIN * refusals.distance(features).max())
    log.warning(
        "%d validation photos are too few to calibrate on (%d are needed), so confidence is not calibrated, "
        "and `unsure` and `unfamiliar` have rough thresholds. Add photos, or raise --data.val.",
        *(validation_photos, LEAST_PHOTOS),
    )


def least_confidence(confidence: Tensor, is_right: Tensor, error_rate: float) -> float:
    """The lowest threshold whose answers keep to the error rate, even if the next photo were wrong."""
    confidence, order = confidence.sort(descending=True)
    errors = ((~is_right[order]).cumsum(0) + 1) / torch.arange(2, len(order) + 2)
    if not len(allowed := (errors <= error_rate).nonzero()):
        return 1.0
    last = int(allowed.max())
    return LEAST_CONFIDENCE if last == len(order) - 1 else max(LEAST_CONFIDENCE, float(confidence[last]))


def _furthest_familiar(distance: Tensor) -> float:
    """A new photo like these is further than the k-th of n with a chance of 1 - k / (n + 1)."""
    rank = min(len(distance), math.ceil((len(distance) + 1) * FAMILIAR_SHARE))
    return float(distance.kthvalue(rank).values) * 1.001


def _fit_temperature(logits: Tensor, distance: Tensor, labels: Tensor) -> Tensor:
    centre, spread = distance.mean(), distance.std().clamp(min=1e-4)
    standard = torch.zeros(2, requires_grad=True)
    solver = torch.optim.LBFGS([standard], max_iter=50, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        solver.zero_grad()
        # Smoothed as Platt did, or a validation set with no errors would make every answer certain.
        error = F.cross_entropy(
            tempered(logits, (distance - centre) / spread, torch.stack([standard[0], standard[1].abs()])),
            labels,
            label_smoothing=1 / (len(labels) + 2),
        )
        total = error + (0.1 * standard[0].square() + 10 * standard[1].square()) / len(labels)
        total.backward()
        return total

    standard[1] = 0.05  # the absolute value has no slope at 0
    solver.step(loss)
    slope = standard[1].abs() / spread
    return torch.stack([standard[0] - slope * centre, slope])
