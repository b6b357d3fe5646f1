import pytest
import torch
from torch.nn import functional as F

from cropguard.nn.gan.dcgan import NOISE, Drawer
from cropguard.nn.gan.diff_augment import diff_augment
from cropguard.nn.gan.guided_translator import GuidedTranslator
from cropguard.nn.gan.image_pool import ImagePool
from cropguard.nn.gan.translator import Translator
from cropguard.nn.layers.instance_norm import instance_norm
from cropguard.nn.layers.self_attention import SelfAttention


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_channels_last_instance_norm_has_torchs_values_and_gradients():
    x = (torch.randn(3, 5, 6, 7) * 2 + 4).contiguous(memory_format=torch.channels_last)
    inputs = [tensor.requires_grad_() for tensor in (x, torch.randn(3, 5), torch.randn(3, 5))]
    ours = instance_norm(*inputs)
    torchs = F.instance_norm(x) * inputs[1][..., None, None] + inputs[2][..., None, None]
    assert ours.is_contiguous(memory_format=torch.channels_last)
    torch.testing.assert_close(ours, torchs)
    grad = torch.randn_like(x)
    gradients = [torch.autograd.grad(result, inputs, grad) for result in (ours, torchs)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_attention_starts_as_the_identity_and_then_reaches_far():
    attention, x = SelfAttention(8), torch.randn(1, 8, 8, 8, requires_grad=True)
    assert torch.equal(attention(x), x)
    attention.gate.data.fill_(1)
    attention(x)[0, :, 0, 0].sum().backward()
    assert x.grad[0, :, -1, -1].abs().sum() > 0


def test_the_papers_generator_has_cyclegans_size():
    with torch.device("meta"):
        generator = Translator(classes=1, width=64, blocks=9, attention=False)
    assert sum(weight.numel() for weight in generator.parameters()) == pytest.approx(11.38e6, rel=0.01)


def leaf_and_spotted_guide():
    leaf = torch.tensor([-0.5, 0.2, -0.6]).view(1, 3, 1, 1) + 0.02 * torch.randn(1, 3, 32, 32)
    guide = leaf.flip(2)
    guide[..., 8:12, 8:12] = torch.tensor([0.6, 0.3, -0.3]).view(3, 1, 1)
    return leaf, guide


def test_a_new_guided_generator_takes_the_lesion_and_leaves_the_rest():
    leaf, guide = leaf_and_spotted_guide()
    generator = GuidedTranslator(classes=1, width=4, blocks=1, attention=True, heals=False)
    result = generator(leaf, torch.tensor([0]), guide).over(leaf, guide)
    assert (result - leaf)[..., 16:, :].abs().mean() < 0.02
    assert (result - guide)[..., 8:12, 8:12].abs().mean() < 0.1


def test_a_guided_generator_cannot_copy_its_whole_guide():
    leaf, guide = leaf_and_spotted_guide()
    generator = GuidedTranslator(classes=1, width=4, blocks=1, attention=False, heals=False)
    generator.out.bias.data.fill_(100)
    assert generator(leaf, torch.tensor([0]), guide).opacity.median() < 0.4


def test_the_pool_returns_old_images_with_their_own_labels():
    pool, labels = ImagePool(4), torch.arange(200)
    images, returned = pool.exchange(labels.float().view(-1, 1), labels)
    assert torch.equal(images[:, 0].long(), returned)
    assert returned[:4].tolist() == [0, 1, 2, 3] and len(pool.held) == 4
    assert 70 < (returned < labels).sum() < 130


def test_augmentation_passes_gradients_and_keeps_grey_grey():
    images = torch.full((4, 3, 16, 16), 0.5, requires_grad=True)
    result = diff_augment(images)
    result.sum().backward()
    assert torch.equal(result[:, 0], result[:, 2]) and not torch.equal(result[0], result[1])
    assert (images.grad > 0).float().mean() > 0.6


def test_a_new_drawer_follows_its_noise_more_than_its_class():
    torch.manual_seed(0)
    noise = torch.randn(4, NOISE).repeat_interleave(4, dim=0)
    images = Drawer(classes=4, size=32, width=4)(noise, torch.arange(4).repeat(4)).unflatten(0, (4, 4))
    assert images.std(0).mean() > 2 * images.std(1).mean()
