"""A frozen transformer's matrix products in 8 bits, for CPUs that have instructions for them."""

from copy import deepcopy

import torch
from torch import Tensor, nn


def cpu_has_int8() -> bool:
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_vnni", "avx_vnni"))


def in_int8(network: nn.Module) -> nn.Module:
    """A copy, for inference."""
    network = deepcopy(network)
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Linear):
            network.set_submodule(name, _Linear(layer))
    return network


def _quantise(rows: Tensor) -> tuple[Tensor, Tensor]:
    """A scale for each row: one for all would let a few huge tokens flatten the others."""
    scale = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp(min=1e-12) / 127
    return (rows / scale).round_().to(torch.int8), scale


class _Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight, scale = _quantise(layer.weight.detach())
        self.weight, self.scale = weight.T.contiguous(), scale.T
        self.bias = torch.zeros(()) if layer.bias is None else layer.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        rows, scale = _quantise(x.flatten(end_dim=-2))
        product = torch._int_mm(rows, self.weight) * scale
        return torch.addcmul(self.bias, product, self.scale).view(*x.shape[:-1], -1)
