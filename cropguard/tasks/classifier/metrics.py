"""The scores that a classifier logs."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.classification import MulticlassStatScores

from cropguard.data.modules.views import IGNORED

TEMPERATURES = [2 ** (step / 4) for step in range(-8, 9)]


class TemperedLoss(Metric):
    """Cross-entropy at the temperature that suits it best, as it will be once the model is calibrated.

    Label smoothing holds confidence down, and the plain loss would prefer a bolder epoch to a better one.
    """

    totals: Tensor
    photos: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("totals", torch.zeros(len(TEMPERATURES)), dist_reduce_fx="sum")
        self.add_state("photos", torch.tensor(0), dist_reduce_fx="sum")

    def update(self, logits: Tensor, labels: Tensor) -> None:
        self.totals += torch.stack(
            [
                F.cross_entropy(logits / each, labels, ignore_index=IGNORED, reduction="sum")
                for each in TEMPERATURES
            ]
        )
        self.photos += (labels != IGNORED).sum()

    def compute(self) -> Tensor:
        return self.totals.min() / self.photos


class MacroF1(MulticlassStatScores):
    """Over the classes that have photos. torchmetrics' own also counts those that were only predicted."""

    def compute(self) -> Tensor:
        hits, false_alarms, _, misses = self._final_state()
        return (2 * hits / (2 * hits + false_alarms + misses))[hits + misses > 0].mean()
