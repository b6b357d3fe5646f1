"""Logistic regression on frozen features, as the starting point of a classifier's head."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def standardised(features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The features centred and of unit length on average, then that centre and scale."""
    centre = features.mean(dim=0)
    scale = (features - centre).square().sum(dim=1).mean().sqrt().clamp(min=1e-6)
    return (features - centre) / scale, centre, scale


def fit_head(head: nn.Linear, features: Tensor, labels: Tensor, *, label_smoothing: float = 0.0) -> None:
    inputs, centre, scale = standardised(features)  # so that one penalty suits every backbone
    weight = features.new_zeros(head.weight.shape, requires_grad=True)
    bias = features.new_zeros(head.out_features, requires_grad=True)
    solver = torch.optim.LBFGS([weight, bias], max_iter=60, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        solver.zero_grad()
        error = F.cross_entropy(F.linear(inputs, weight, bias), labels, label_smoothing=label_smoothing)
        total = error + 0.02 * weight.square().sum() / len(labels)
        total.backward()
        return total

    solver.step(loss)
    with torch.no_grad():
        head.weight.copy_(weight / scale)
        head.bias.copy_(bias - head.weight @ centre)
