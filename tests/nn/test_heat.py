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
