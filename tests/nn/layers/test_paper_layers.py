import math

import pytest
import torch
from torch.nn import functional as F
from torchvision.ops import deform_conv2d

from cropguard.nn.layers.bilinear_pool import BilinearPool
from cropguard.nn.layers.cbam import CBAM
from cropguard.nn.layers.conv3x3 import Conv3x3
from cropguard.nn.layers.deformable import DeformableConv2d
from cropguard.nn.layers.equalised import EqualisedConv2d
from cropguard.nn.layers.minibatch_std import MinibatchStd
from cropguard.nn.layers.pixel_norm import PixelNorm

LAYOUTS = [torch.contiguous_format, torch.channels_last]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def assert_trains_as_it_evaluates(layer, x, tolerance):
    """The fast training path gives the plain path's output and gradients."""
    x.requires_grad_()
    fast, plain = layer.train()(x), layer.eval()(x)
    assert fast.grad_fn.name() != plain.grad_fn.name()
    gradient, inputs = torch.randn_like(plain), [x, *layer.parameters()]
    found, expected = ([y, *torch.autograd.grad(y, inputs, gradient)] for y in (fast, plain))
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours - theirs).abs().max() <= tolerance * theirs.abs().max()


def test_equalised_weights_are_standard_normal_and_scaled_at_run_time():
    layer = EqualisedConv2d(inputs=50, outputs=40, kernel=3)
    assert layer.weight.std().item() == pytest.approx(1, abs=0.05)
    torch.nn.init.ones_(layer.weight)
    assert layer(torch.ones(1, 50, 3, 3))[0, 0].item() == pytest.approx(450 * math.sqrt(2 / 450), rel=1e-5)


@pytest.mark.parametrize("training", [True, False])
def test_pixel_norm_by_hand(training):
    pixels = torch.tensor([[3.0, 4.0], [0.0, 0.0], [1e-4, 1e-4]]).view(3, 2, 1, 1)
    expected = [3 / 12.5**0.5, 4 / 12.5**0.5, 0, 0, 0.5**0.5, 0.5**0.5]  # in the last, epsilon is half
    assert PixelNorm().train(training)(pixels).flatten().tolist() == pytest.approx(expected)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("dtype", "scale", "tolerance"),
    [(torch.float32, 1, 1e-5), (torch.float32, 1e-4, 1e-5), (torch.bfloat16, 1, 0.03)],
)
def test_fused_pixel_norm_equals_the_formula(layout, dtype, scale, tolerance):
    x = (scale * torch.randn(2, 19, 5, 7)).to(dtype, memory_format=layout)
    assert_trains_as_it_evaluates(PixelNorm(), x, tolerance)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(32, 128, 4, 4), (4, 128, 13, 14), (8, 130, 8, 11), (2, 129, 2, 3)])
def test_winograd_and_the_matrix_product_equal_convolution(layout, shape):
    layer = Conv3x3(inputs=shape[1], outputs=24).to(memory_format=layout)
    assert_trains_as_it_evaluates(layer, torch.randn(shape).to(memory_format=layout), 1e-4)


def test_minibatch_std_is_the_batch_s_in_training_and_a_running_value_afterwards():
    layer, x = MinibatchStd(), torch.tensor([[0.0, 0.0], [4.0, 8.0]]).view(2, 2, 1, 1)
    assert layer(x)[:, 2].flatten().tolist() == pytest.approx([3, 3])
    assert layer(x[:1])[0, 2].item() == pytest.approx(0.9 * 1 + 0.1 * 3)  # one photo has no spread
    assert layer.eval()(10 * x)[:, 2].flatten().tolist() == pytest.approx([1.2, 1.2])


def test_cbam_weights_channels_then_pixels():
    layer, x = CBAM(channels=8), torch.randn(2, 8, 5, 6)
    pools = (F.adaptive_avg_pool2d(x, 1), F.adaptive_max_pool2d(x, 1))
    channels = sum(layer.excite(layer.squeeze(pool.flatten(1)).relu()) for pool in pools).sigmoid()
    weighted = x * channels.view(2, 8, 1, 1)
    maps = torch.cat([weighted.mean(1, keepdim=True), weighted.max(1, keepdim=True).values], dim=1)
    torch.testing.assert_close(layer(x), weighted * layer.spatial(maps).sigmoid())


def test_cbam_can_start_as_the_identity_and_still_learn():
    layer, x = CBAM(channels=8, identity=True), torch.randn(2, 8, 5, 6)
    assert torch.equal(layer(x), x)
    layer(x).square().sum().backward()
    assert layer.excite.weight.grad.any() and layer.spatial.weight.grad.any()


@pytest.mark.parametrize("kernel", [1, 3])
def test_deformable_convolution_starts_as_convolution_and_then_matches_torchvision(kernel):
    layer, x = DeformableConv2d(inputs=4, outputs=5, kernel=kernel), torch.randn(2, 4, 6, 9)
    torch.testing.assert_close(layer(x), F.conv2d(x, layer.weight, padding=kernel // 2))
    torch.nn.init.normal_(layer.offsets.weight, std=3)
    expected = deform_conv2d(x, 0.1 * layer.offsets(x), layer.weight, padding=(kernel // 2, kernel // 2))
    torch.testing.assert_close(layer(x), expected)


def test_deformable_weights_stored_without_a_gain_answer_as_they_did():
    layer, x = DeformableConv2d(inputs=4, outputs=5, kernel=3), torch.randn(2, 4, 6, 9)
    torch.nn.init.normal_(layer.offsets.weight, std=0.3)
    layer.load_state_dict(dict(layer.named_parameters()))
    torch.testing.assert_close(layer(x), deform_conv2d(x, layer.offsets(x), layer.weight, padding=(1, 1)))


def test_deformable_taps_land_on_their_pixels_in_bf16():
    layer, x = DeformableConv2d(inputs=1, outputs=1, kernel=1), (torch.arange(600.0) % 2).view(1, 1, 1, -1)
    torch.nn.init.ones_(layer.weight)
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(layer(x).float(), x, atol=1e-3, rtol=0)


def test_bilinear_pool_by_hand():
    x = torch.tensor([[1.0, 1.0], [-4.0, -4.0]]).view(1, 2, 1, 2)  # its Gram matrix is 1, -4, -4, 16
    assert BilinearPool()(x)[0].tolist() == pytest.approx([0.2, -0.4, -0.4, 0.8], abs=1e-5)


def test_bilinear_pool_survives_zeros_and_half_precision():
    x = torch.tensor([0.0, 3000.0], dtype=torch.float16).view(1, 2, 1, 1).requires_grad_()
    with torch.autocast("cpu", torch.float16):
        pooled = BilinearPool()(x)
    pooled.sum().backward()
    assert pooled[0].tolist() == [0, 0, 0, 1]
    assert x.grad.isfinite().all()
