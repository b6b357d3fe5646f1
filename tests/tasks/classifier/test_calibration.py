import logging
from collections import Counter
from pathlib import Path

import pytest
import tiny
import torch

from cropguard.data.manifest import Row, fair_sample
from cropguard.nn.refusals import Refusals
from cropguard.nn.statuses import OK, UNFAMILIAR
from cropguard.runs.checkpoints import load_classifier
from cropguard.tasks.classifier.calibration import calibrate, least_confidence
from cropguard.tasks.fitting import fit
from cropguard.tasks.recipe import load_recipe


def photos(count):
    """Three overlapping classes, and logits that are four times too sure."""
    labels = torch.randint(3, (count,))
    features = torch.randn(count, 40)
    features[:, :3] += 1.5 * torch.eye(3)[labels]
    features[:, -1] += 10
    return features, 4 * 1.5 * features[:, :3], labels


def test_new_photos_get_the_stated_rates():
    torch.manual_seed(0)
    refusals, (features, _, labels) = Refusals(40, 3), photos(500)
    refusals.learn_classes(features, labels)
    calibrate(refusals, *photos(2000), [""] * 2000, error_rate=0.1)
    features, logits, labels = photos(5000)
    probabilities, statuses = refusals(features, logits)
    is_right = (probabilities.argmax(1) == labels).float()
    assert abs(probabilities.amax(1).mean() - is_right.mean()) < 0.02
    assert is_right[statuses == OK].mean().item() == pytest.approx(0.9, abs=0.025)
    assert (statuses == UNFAMILIAR).float().mean().item() == pytest.approx(0.03, abs=0.012)
    assert (refusals(torch.randn(100, 40), logits[:100])[1] == UNFAMILIAR).all()


@pytest.mark.parametrize(
    ("is_right", "expected"), [([1, 1, 1, 1, 0], 0.7), ([1, 1, 1, 1, 1], 0.5), ([0, 1, 1, 1, 1], 1.0)]
)
def test_the_threshold_by_hand(is_right, expected):
    confidence = torch.tensor([0.99, 0.9, 0.8, 0.7, 0.6])
    assert least_confidence(confidence, torch.tensor(is_right).bool(), 0.21) == pytest.approx(expected)


@pytest.mark.parametrize(("val", "used"), [(0.25, 0), (0.7, 34)])
def test_fit_calibrates_or_says_why_not(sample, caplog, val, used):
    recipe = load_recipe(
        overrides=tiny.SETTINGS | {"data.root": str(sample), "data.val": val, "data.test": 0}
    )
    with caplog.at_level(logging.WARNING):
        refusals = load_classifier(fit(recipe) / "best.ckpt")[0].refusals
    assert int(refusals.photos) == pytest.approx(used, abs=2)
    assert ("too few to calibrate" in caplog.text) == (not used)
    assert refusals.unfamiliar_above < 10


def test_a_small_dataset_and_a_rare_class_have_their_say():
    torch.manual_seed(0)
    refusals, (features, logits, labels) = Refusals(40, 3), photos(520)
    refusals.learn_classes(features[:500], labels[:500])
    features[500:, :-1] *= 2
    calibrate(refusals, features, logits, labels, ["lab"] * 500 + ["field"] * 20, error_rate=0.1)
    assert (refusals(features[500:], logits[500:])[1] != UNFAMILIAR).all()
    rows = [Row(Path(str(number)), "common" if number > 2 else "rare", "", "train") for number in range(999)]
    assert Counter(row.label for row in fair_sample(rows, 10)) == {"common": 7, "rare": 3}
