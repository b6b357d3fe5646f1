import io
from functools import cache

import onnxruntime
import pytest
import timm
import torch
from torch import nn

from cropguard.nn.backbones import bilinear_vgg
from cropguard.nn.backbones.registry import create_backbone
from cropguard.nn.layers.deformable import DeformableConv2d

ARGUMENTS = {"resnet-cbam": {"depth": 18}, "resnet-fpn": {"depth": 18}}
NAMES = ["cpdm", "progan", "ddcnn", "dicnn", "resnet-cbam", "resnet-fpn", "bilinear-vgg13"]


@cache
def build(name):
    torch.manual_seed(0)
    return create_backbone(name, pretrained=False, args=ARGUMENTS.get(name))


def millions(network, classes=38):
    return (sum(weights.numel() for weights in network.parameters()) + 513 * classes) / 1e6


def test_cpdm_and_progan_have_the_paper_s_sizes():
    assert millions(build("cpdm")) == pytest.approx(8.2, rel=0.03)
    assert millions(build("progan")) == pytest.approx(20.7, rel=0.005)


def test_cpdm_ends_at_4x4_for_256_px():
    with torch.device("meta"):
        network = create_backbone("cpdm", pretrained=False).eval()
        assert network.stages(network.convolved(torch.empty(1, 3, 256, 256))).shape == (1, 512, 4, 4)


@pytest.mark.parametrize("name", ["cpdm", "progan"])
@torch.no_grad()
def test_a_photo_s_answer_does_not_depend_on_its_batch(name):
    network, photos = build(name).eval(), torch.randn(2, 3, 32, 32)
    photos[1] *= 5
    torch.testing.assert_close(network(photos)[:1], network(photos[:1]), atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_dicnn_is_ddcnn_without_its_offsets():
    deformable, plain = (create_backbone(name, pretrained=False).eval() for name in ("ddcnn", "dicnn"))
    unused = plain.load_state_dict(deformable.state_dict(), strict=False).unexpected_keys
    layers = [layer for layer in deformable.modules() if isinstance(layer, DeformableConv2d)]
    assert [tuple(layer.weight.shape) for layer in layers] == [(80, 64, 1, 1), (192, 80, 3, 3)]
    assert len(unused) == 6
    photos = torch.randn(2, 3, 40, 40)
    torch.testing.assert_close(deformable(photos), plain(photos))


@torch.no_grad()
def test_resnet_with_cbam_starts_as_the_plain_resnet():
    network = create_backbone("resnet-cbam", pretrained=False, args={"depth": 18}).eval()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            nn.init.ones_(layer.weight)  # timm starts each residual branch at zero, which would hide CBAM
    plain = timm.create_model("resnet18", num_classes=0).eval()
    unused = plain.load_state_dict(network.resnet.state_dict(), strict=False).unexpected_keys
    assert len({key.split(".se.")[0] for key in unused}) == 8  # every block
    photos = torch.randn(2, 3, 32, 32)
    torch.testing.assert_close(network(photos), plain(photos))


@pytest.mark.parametrize(("name", "depth", "features"), [("resnet-cbam", 50, 2048), ("resnet-fpn", 34, 1024)])
def test_deeper_resnets(name, depth, features):
    with torch.device("meta"):
        network = create_backbone(name, pretrained=False, args={"depth": depth})
        assert network(torch.empty(2, 3, 64, 64)).shape == (2, features)


def test_the_pyramid_s_finest_level_sees_the_deepest_stage():
    network = build("resnet-fpn").eval()
    finest = network(torch.randn(1, 3, 32, 32))[:, :256]
    (gradient,) = torch.autograd.grad(finest.sum(), network.resnet.layer4[0].downsample[0].weight)
    assert gradient.any()


def test_vgg13_starts_from_the_first_two_convolutions_of_each_vgg16_block(monkeypatch):
    blocks = [[3, 64, 64], [64, 128, 128], [128, 256, 256, 256], [256, 512, 512, 512], [512] * 4]
    donor = nn.Sequential(*(nn.Sequential(*map(nn.Conv2d, b, b[1:], [3] * 3)) for b in blocks))
    monkeypatch.setattr(bilinear_vgg, "timm_model", lambda *_, **__: donor)
    ours = [layer for layer in bilinear_vgg.BilinearVGG13().features if isinstance(layer, nn.Conv2d)]
    theirs = [layer for block in donor for layer in block[:2]]
    assert all(torch.equal(a.weight, b.weight) for a, b in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("name", NAMES)
def test_trains_in_channels_last_under_bf16_at_an_odd_size(name):
    """On shapes and types alone: a CPU without bf16 takes minutes to emulate it."""
    with torch._subclasses.FakeTensorMode():
        network = create_backbone(name, pretrained=False, args=ARGUMENTS.get(name))
        with torch.autocast("cpu", torch.bfloat16):
            features = network(torch.empty(2, 3, 45, 45, memory_format=torch.channels_last))
        features.sum().backward()
    assert features.ndim == 2
    assert all(weights.grad is not None for weights in network.parameters())


@pytest.mark.filterwarnings("ignore")  # both tracers are deprecated
@pytest.mark.parametrize("name", NAMES)
@torch.no_grad()
def test_exports_agree_at_another_batch_size(name):
    network, one, three = build(name).eval(), torch.randn(1, 3, 32, 32), torch.randn(3, 3, 32, 32)
    for weights in network.parameters():
        if not weights.any():  # or offsets, attention and residual branches would have no effect
            nn.init.normal_(weights, std=0.1)
    expected = network(three)
    torch.testing.assert_close(torch.jit.trace(network, one, check_trace=False)(three), expected)
    file = io.BytesIO()  # the tracing exporter is ten times quicker than the one that `export` uses
    torch.onnx.export(network, one, file, dynamo=False, input_names=["x"], dynamic_axes={"x": [0]})
    (found,) = onnxruntime.InferenceSession(file.getvalue()).run(None, {"x": three.numpy()})
    torch.testing.assert_close(torch.from_numpy(found), expected, atol=1e-4, rtol=1e-3)
