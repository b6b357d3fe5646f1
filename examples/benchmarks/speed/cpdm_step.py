"""CPDM's training step: CropGuard's against the same network in stock PyTorch layers, in one run.

python examples/benchmarks/speed/cpdm_step.py [--size 128] [--batch 16] [--steps 4]
"""

import argparse
import copy
import statistics
import time

import torch
from torch import nn

from cropguard.nn.backbones.cpdm import CPDM
from cropguard.nn.cpu.speed import cpu_has_bf16, keep_freed_memory, tune
from cropguard.nn.layers.conv3x3 import Conv3x3
from cropguard.nn.layers.pixel_norm import PixelNorm

CLASSES = 38


def use_stock_layers(network: nn.Module) -> nn.Module:
    """Outside training mode these two layers are the plain formulas, and neither has any other state."""
    for layer in network.modules():
        if isinstance(layer, Conv3x3 | PixelNorm):
            layer.eval()
    return network


def measure(name: str, network: nn.Module, images: torch.Tensor, steps: int, tuned: bool) -> float:
    optimizer = torch.optim.AdamW(network.parameters(), 1e-4, fused=tuned)
    labels = torch.arange(len(images)) % CLASSES
    losses, clocks = [], []
    for _ in range(steps + 1):
        wall, cpu = time.perf_counter(), time.process_time()
        with torch.autocast("cpu", enabled=tuned and cpu_has_bf16()):
            loss = nn.functional.cross_entropy(network(images), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(f"{loss.item():.4f}")
        clocks.append((time.perf_counter() - wall, time.process_time() - cpu))
    wall, cpu = (statistics.median(clock) for clock in zip(*clocks[1:], strict=True))
    print(f"{name:<10}{len(images) / wall:6.1f} photos/s {cpu:6.2f} CPU s a step   loss {' '.join(losses)}")
    return wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--size", 128), ("--batch", 16), ("--steps", 4)):
        parser.add_argument(name, type=int, default=default)
    options = parser.parse_args()
    torch.manual_seed(0)
    network = nn.Sequential(CPDM(), nn.Linear(512, CLASSES))
    images = torch.randn(options.batch, 3, options.size, options.size)
    print(
        f"{options.size} px, batch {options.batch}, {torch.get_num_threads()} threads, bf16 {cpu_has_bf16()}"
    )
    stock = measure("stock", use_stock_layers(copy.deepcopy(network)), images, options.steps, tuned=False)
    keep_freed_memory()  # cannot be undone, so stock goes first
    images = images.contiguous(memory_format=torch.channels_last)
    ours = measure("CropGuard", tune(network), images, options.steps, tuned=True)
    print(f"{stock / ours:.2f} times as fast")


if __name__ == "__main__":
    main()
