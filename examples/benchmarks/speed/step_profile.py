"""Where one core's training step goes, by operation, at 224 px and batch 32.

python examples/benchmarks/speed/step_profile.py NETWORK...
"""

import sys

import torch

from cropguard.nn.backbones.registry import create_backbone
from cropguard.nn.cpu.fusion import fuse_for_cpu
from cropguard.nn.cpu.speed import keep_freed_memory, tune

torch.set_num_threads(1)
keep_freed_memory()
images = torch.randn(32, 3, 224, 224).contiguous(memory_format=torch.channels_last)
for name in sys.argv[1:]:
    network = tune(create_backbone(name, pretrained=False)).train()
    fuse_for_cpu(network, 224)
    for _ in range(2):  # the first warms up
        with torch.profiler.profile() as profile:
            network(images).sum().backward()
    times = {event.key: event.self_cpu_time_total for event in profile.key_averages()}
    largest = sorted(times, key=times.get, reverse=True)[:9]
    print(name, *(f"{key} {times[key] / sum(times.values()):.0%}" for key in largest), sep="\n  ")
