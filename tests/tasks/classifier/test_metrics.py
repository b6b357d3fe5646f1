import math

import pytest
import torch

from cropguard.data.modules.views import IGNORED
from cropguard.tasks.classifier.metrics import TemperedLoss


@pytest.mark.parametrize("boldness", [0.25, 1, 4])
def test_the_loss_does_not_depend_on_boldness_or_padding(boldness):
    loss = TemperedLoss()
    logits = torch.tensor([[boldness * math.log(3), 0.0]])
    for label in (0, 0, 0, 1, IGNORED):  # right three times in four, so 75% is the best confidence
        loss.update(logits, torch.tensor([label]))
    assert loss.compute().item() == pytest.approx(-0.75 * math.log(0.75) - 0.25 * math.log(0.25))
