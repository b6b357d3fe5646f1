import math

import pytest
import torch

from cropguard.nn.gan.losses import activation_loss, fooling_loss, pixel_loss, telling_loss
from cropguard.nn.gan.texture_loss import on_leaf, sliced_distance, texture_loss


def test_least_squares_losses():
    real, fake = torch.tensor([1.0, 0.5]), torch.tensor([0.2, -0.4])
    assert fooling_loss(fake) == pytest.approx((0.64 + 1.96) / 2)
    assert telling_loss(real, fake) == pytest.approx((0.25 / 2 + (0.04 + 0.16) / 2) / 2)


@pytest.mark.parametrize(
    ("threshold", "terms"),
    [(0, [0.05, 0.5, 2]), (1, [0.00125, 0.125, 1.5]), (0.1, [0.0125, 0.45, 1.95])],
)
def test_l1_and_smooth_l1(threshold, terms):
    loss = pixel_loss(torch.tensor([0.05, -0.5, 2]), torch.zeros(3), threshold)
    assert loss == pytest.approx(sum(terms) / 3)


def test_activation_loss_with_and_without_attention():
    source, translated = torch.tensor([[[[1.0, 0.0]]]]), torch.tensor([[[[3.0, 1.0]]]])  # errors 4 and 1
    assert activation_loss(source, translated, attention=False) == pytest.approx(2.5)
    first = math.e / (math.e + 1)  # place 0 has the scores (1, 0), and place 1 has (0, 0)
    expected = (first * 4 + (1 - first) * 1 + 0.5 * 4 + 0.5 * 1) / 2
    assert activation_loss(source, translated, attention=True) == pytest.approx(expected)


def test_texture_distance_compares_sorted_values():
    ours, theirs = torch.tensor([[[3.0, 1], [0, 0]]]), torch.tensor([[[0.0, 5], [2, 2]]])
    assert sliced_distance(ours, theirs, torch.eye(2)) == pytest.approx((1 + 4 + 4 + 4) / 4)
    # With one channel every direction is 1 or -1, and the layers add up.
    assert texture_loss(ours.split(1, 1), theirs.split(1, 1)) == pytest.approx(2.5 + 4)


def test_texture_is_taken_from_the_leaf_alone():
    features = torch.arange(4.0).view(1, 1, 2, 2)
    assert on_leaf(features, torch.ones(1, 1, 2, 2)).tolist() == [[[0, 1, 2, 3]]]
    assert on_leaf(features, torch.tensor([[[[0.0, 1], [0, 1]]]])).tolist() == [[[1, 1, 3, 3]]]
