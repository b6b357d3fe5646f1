"""Where in a photo a classifier found its evidence: activations times their gradient (HiResCAM)."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from cropguard.nn.inference import InferenceGraph


def with_heat(
    photo: NDArray[np.uint8], graph: InferenceGraph, image: Tensor, label: int
) -> NDArray[np.uint8]:
    """The photo, darkened but for where the evidence is, so that its colours can still be judged."""
    heat = F.interpolate(heat_map(graph, image, label)[None, None], photo.shape[:2], mode="bilinear")
    light = 0.2 + 0.8 * (1.5 * heat[0, 0, ..., None]).clamp(max=1)
    return np.asarray(photo * light.numpy(), np.uint8)


def heat_map(graph: InferenceGraph, image: Tensor, label: int) -> Tensor:
    """[S, S] from 0 to 1, for one resized image [1, 3, S, S]. All 0 for a backbone that has no maps."""
    outputs: list[Tensor] = []

    def keep(_: nn.Module, __: object, output: object) -> None:
        if isinstance(output, Tensor) and output.ndim in (3, 4):
            outputs.append(output)

    hooks = [layer.register_forward_hook(keep) for layer in graph.backbone.modules()]
    try:
        with torch.enable_grad():
            logits = graph.logits(image.float().requires_grad_())[0]
            evidence = logits[label] - logits.mean()
    finally:
        for hook in hooks:
            hook.remove()
    for maps in reversed(outputs):  # the last layer that still knows where things are
        (gradient,) = torch.autograd.grad(evidence, maps, retain_graph=True, allow_unused=True)
        heat = None if gradient is None else _on_grid(maps.detach()[0], gradient[0], graph.backbone)
        if heat is not None and heat.numel() >= 9 and (heat > 0).any():
            heat = F.interpolate(heat.relu()[None, None], image.shape[2:], mode="bicubic")[0, 0]
            return (heat / heat.max()).clamp(min=0)
    return image.new_zeros(image.shape[2:], dtype=torch.float32)


def _on_grid(maps: Tensor, gradient: Tensor, backbone: nn.Module) -> Tensor | None:
    if maps.ndim == 3:
        return (maps * gradient).sum(2 if getattr(backbone, "output_fmt", "") == "NHWC" else 0)
    side = math.isqrt(len(maps))  # tokens, of which the first few are not patches
    if (prefix := len(maps) - side**2) > 5:
        return None
    patches = maps[prefix:]
    if not gradient[prefix:].any():  # only the class token is read, so each patch is read as it is
        return ((patches - patches.mean(0)) @ gradient.sum(0)).view(side, side)
    return (patches * gradient[prefix:]).sum(1).view(side, side)
