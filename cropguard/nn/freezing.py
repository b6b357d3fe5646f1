"""Holding part of a pretrained network still."""

from torch import nn


def freeze(network: nn.Module, share: float, all_statistics: bool) -> list[nn.Module]:
    """Stop the first `share` of the layers learning. Returns the batch norms to keep in eval mode."""
    layers = [module for module in network.modules() if list(module.parameters(recurse=False))]
    frozen = layers[: round(share * len(layers))]
    for layer in frozen:
        for parameter in layer.parameters(recurse=False):
            parameter.requires_grad_(False)
    return [layer for layer in (layers if all_statistics else frozen) if isinstance(layer, nn.BatchNorm2d)]
