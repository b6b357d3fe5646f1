from collections import Counter
from pathlib import Path

import pytest
import tiny
import torch

from cropguard.data.manifest import Row, fair_sample
from cropguard.data.photo import read_photo
from cropguard.nn.refusals import NEVER, Refusals
from cropguard.nn.statuses import OK, UNFAMILIAR, UNSURE
from cropguard.runs.checkpoints import load_classifier
from cropguard.tasks.classifier.thresholds import Unseen, calibrate, least_confidence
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
    features, logits, labels = photos(2000)
    calibrate(refusals, Unseen(refusals.distance(features), logits, labels, [""] * 2000), error_rate=0.1)
    features, logits, labels = photos(5000)
    probabilities, statuses = refusals(features, logits)
    is_right = (probabilities.argmax(1) == labels).float()
    assert abs(probabilities.amax(1).mean() - is_right.mean()) < 0.02
    assert is_right[statuses == OK].mean().item() == pytest.approx(0.9, abs=0.025)
    assert (statuses == UNFAMILIAR).float().mean().item() == pytest.approx(0.03, abs=0.012)
    assert (refusals(torch.randn(100, 40), logits[:100])[1] == UNFAMILIAR).all()


@pytest.mark.parametrize(
    ("is_right", "expected"), [([1, 1, 1, 1, 0], 0.7), ([1, 1, 1, 1, 1], 0.5), ([0, 1, 1, 1, 1], NEVER)]
)
def test_the_threshold_by_hand(is_right, expected):
    confidence = torch.tensor([0.99, 0.9, 0.8, 0.7, 0.6])
    assert least_confidence(confidence, torch.tensor(is_right).bool(), 0.21) == pytest.approx(expected)


def fitted(sample, **changes):
    settings = tiny.SETTINGS | {"data.root": str(sample), "data.test": 0} | changes
    return load_classifier(fit(load_recipe(overrides=settings)) / "best.ckpt")[0]


@pytest.mark.parametrize(("val", "used"), [(0.25, 12), (0.7, 34)])
def test_a_fine_tuned_model_is_calibrated_on_validation_photos_alone(sample, val, used):
    refusals = fitted(sample, **{"data.val": val}).refusals
    assert int(refusals.photos) == pytest.approx(used, abs=2)
    assert refusals.unfamiliar_above < 10


def test_what_cannot_be_calibrated_never_says_ok(sample, caplog):
    graph = fitted(sample, **{"data.val": 0.1})
    assert "never answer `ok`" in caplog.text
    certain = torch.tensor([[1e4, 0, 0, 0]])
    assert graph.refusals(torch.ones(1, graph.head.in_features), certain)[1] == UNSURE


def test_with_a_frozen_backbone_folds_calibrate_on_every_photo(sample):
    graph = fitted(
        sample,
        **{
            "data.val": 0.1,
            "model.start": "ready",
            "model.backbone": None,
            "trainer.max_epochs": 0,
            "data.image_size": 64,
        },
    )
    assert int(graph.refusals.photos) == 48
    leaves = torch.stack([torch.tensor(read_photo(path)) for path in sample.glob("*/*.jpg")]).permute(
        0, 3, 1, 2
    )
    assert (graph(leaves)[1] == OK).float().mean() > 0.7
    assert (graph(torch.randint(256, (8, 3, 64, 64), dtype=torch.uint8))[1] == UNFAMILIAR).all()


def test_a_small_dataset_and_a_rare_class_have_their_say():
    torch.manual_seed(0)
    refusals, (features, logits, labels) = Refusals(40, 3), photos(520)
    refusals.learn_classes(features[:500], labels[:500])
    features[500:, :-1] *= 2
    datasets = ["lab"] * 500 + ["field"] * 20
    calibrate(refusals, Unseen(refusals.distance(features), logits, labels, datasets), error_rate=0.1)
    assert (refusals(features[500:], logits[500:])[1] != UNFAMILIAR).all()
    rows = [Row(Path(str(number)), "common" if number > 2 else "rare", "", "train") for number in range(999)]
    assert Counter(row.label for row in fair_sample(rows, 10)) == {"common": 7, "rare": 3}
