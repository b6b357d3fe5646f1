"""The losses of CycleGAN, AR-GAN and IAR-GAN. Equation numbers are those of Man et al. 2023."""

import torch
from torch import Tensor
from torch.nn import functional as F


def fooling_loss(fake_scores: Tensor) -> Tensor:
    """Equation 1 for the generator, in least-squares form: its images should score 1."""
    return (fake_scores - 1).square().mean()


def telling_loss(real_scores: Tensor, fake_scores: Tensor) -> Tensor:
    """Equation 1 for the discriminator: real images should score 1 and generated ones 0."""
    return ((real_scores - 1).square().mean() + fake_scores.square().mean()) / 2


def pixel_loss(result: Tensor, original: Tensor, threshold: float) -> Tensor:
    """Equation 6, Smooth L1, squared below `threshold`. A threshold of 0 gives equation 2's L1."""
    return F.smooth_l1_loss(result, original, beta=threshold)


def activation_loss(source: Tensor, translated: Tensor, attention: bool) -> Tensor:
    """Equation 3: the mean squared difference of two activation maps. With `attention`, equation 5.

    There each place t attends to each place t' of the source by scaled dot product, and sums their errors
    with those weights. The weights have no parameters: learned ones would look only where the error is least.
    """
    source = source.float()
    errors = (translated.float() - source).square().mean(1).flatten(1)
    if not attention:
        return errors.mean()
    with torch.no_grad():
        places = source.flatten(2)
        weights = (places.mT @ places / places.shape[1] ** 0.5).softmax(-1).mean(1)
    return (weights * errors).sum(1).mean()
