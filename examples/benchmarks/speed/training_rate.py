"""Photos a second in a whole augmented epoch, with every layer learning at full resolution.

python examples/benchmarks/speed/training_rate.py CLASS_FOLDERS [PHOTOS] [NETWORK...]
"""

import sys
from pathlib import Path

from harness import (
    CROPGUARD,
    EVERY_LAYER,
    EVERY_PHOTO,
    MOBILENET,
    PEERS,
    cold_start,
    epoch_seconds,
    link_photos,
    spread,
    timed,
)

NETWORKS = {MOBILENET: 224, "resnet18.a1_in1k": 224, "cpdm": 64}

count = int(sys.argv[2]) if len(sys.argv) > 2 else 256
photos = spread(Path(sys.argv[1]), count)
for backbone in sys.argv[3:] or NETWORKS:
    size, pretrained = NETWORKS[backbone], backbone != "cpdm"
    with cold_start():
        data = link_photos(photos, Path("data"))
        seconds = {"stock Lightning": timed(*PEERS, "lightning_epochs", data, backbone, size).json[-1]}
        if pretrained:
            seconds["fastai"] = timed(*PEERS, "fastai_epochs", data, backbone, size).json[-1]
        for frozen in (False, True) if pretrained else (False,):
            name = f"CropGuard, {'frozen' if frozen else 'live'} statistics"
            network = (
                f"--model.backbone={backbone}",
                f"--model.pretrained={pretrained}",
                f"--data.image_size={size}",
            )
            timed(
                *CROPGUARD,
                "fit",
                *EVERY_LAYER,
                *EVERY_PHOTO,
                *network,
                f"--model.frozen_statistics={frozen}",
                "--output",
                name,
            )
            seconds[name] = epoch_seconds(name)[-1]
    for name, taken in seconds.items():
        ratios = (
            f"{seconds[peer] / taken:.2f}x {peer}"
            for peer in ("fastai", "stock Lightning")
            if peer in seconds
        )
        print(
            f"{backbone} at {size} px, {name}: {count / taken:.1f} photos/s ({', '.join(ratios)})", flush=True
        )
