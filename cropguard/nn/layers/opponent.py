"""Opponent colours, in which a symptom stands out from the leaf."""

from torch import Tensor

_FROM_RGB = [[0.23, 0.23, 0.23], [2.5, -2.5, 0.0], [0.75, 0.75, -1.5]]


def opponent(rgb: Tensor) -> Tensor:
    """[N, 3, ...]: lightness, red against green, yellow against blue, each with a like spread on leaves."""
    return (rgb.new_tensor(_FROM_RGB) @ rgb.flatten(2)).view(rgb.shape).to(rgb.dtype)
