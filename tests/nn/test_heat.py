import timm
import torch
from torch import nn

from cropguard.nn.heat import heat_map
from cropguard.nn.inference import InferenceGraph


def test_the_heat_is_where_the_evidence_is():
    backbone = nn.Sequential(nn.AvgPool2d(8), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    graph = InferenceGraph(backbone, classes=3, image_size=64).eval()
    graph.head.weight.data = torch.eye(3)
    image = torch.zeros(1, 3, 64, 64)
    image[0, 0, 8:16, 40:48] = image[0, 2, 48:56, 8:16] = 255
    for label, cell in ((0, (1, 5)), (2, (6, 1))):
        row, column = divmod(int(heat_map(graph, image, label).argmax()), 64)
        assert (row // 8, column // 8) == cell


def test_a_transformer_that_reads_its_class_token_lights_the_patch_with_the_evidence():
    torch.manual_seed(0)
    backbone = timm.create_model("test_vit", img_size=64, patch_size=8, num_classes=0, global_pool="token")
    graph = InferenceGraph(backbone, classes=2, image_size=64).eval()
    plain, red = torch.full((2, 1, 3, 64, 64), 120.0)
    red[0, 0] = 255
    tokens = [backbone.forward_features(graph.normalise(it))[0, 1:].mean(0) for it in (plain, red)]
    graph.head.weight.data = torch.stack(tokens).detach()
    plain[..., 8:16, 40:48] = red[..., 8:16, 40:48]
    heat = heat_map(graph, plain, 1)
    assert heat[8:16, 40:48].sum() > 0.4 * heat.sum() > 0  # in a 64th of the area
