"""Removing whole channels from a classifier, and rebuilding a network that has lost some."""

from collections.abc import Iterable, Mapping

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTH_STEP = 16  # ONNX Runtime's fast kernels take channels in blocks of this many


def prune(network: nn.Module, share: float, batches: Iterable[Tensor]) -> None:
    """In place. `network` maps the images of `batches` to logits, and its last layer keeps its outputs.

    Channels go by how little the network's own answers depend on them (first-order Taylor importance).
    """
    import torch_pruning

    network.eval().requires_grad_(True)
    for images in batches:
        logits = network(images)
        F.cross_entropy(logits, logits.argmax(dim=1), label_smoothing=0.1).backward()
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
    # A narrow layer, such as MobileNet's bottlenecks, costs little and carries everything.
    ungrouped = (layer for layer in layers if getattr(layer, "groups", 1) == 1)
    spared = [layer for layer in ungrouped if layer.weight.shape[0] <= layer.weight.shape[1] // 2]
    torch_pruning.pruner.BasePruner(
        network,
        images[:1],
        torch_pruning.importance.GroupTaylorImportance(),
        pruning_ratio=share,
        ignored_layers=[*spared, layers[0], layers[-1]],
        round_to=WIDTH_STEP,
    ).step()
    network.zero_grad()


def take_shapes(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Narrow each layer to the shape of its stored weights, so that they load."""
    for name, own in network.state_dict(keep_vars=True).items():
        if name in weights and own.shape != weights[name].shape:
            own.data = torch.empty(weights[name].shape, dtype=own.dtype)
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            if layer.groups > 1 and layer.groups == layer.out_channels:
                layer.groups = len(layer.weight)
            layer.out_channels, layer.in_channels = len(layer.weight), layer.weight.shape[1] * layer.groups
        elif isinstance(layer, nn.Linear):
            layer.out_features, layer.in_features = layer.weight.shape
        elif isinstance(layer, nn.BatchNorm2d) and layer.affine:
            layer.num_features = len(layer.weight)
