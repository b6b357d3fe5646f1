"""How fast and how faithfully a frozen encoder's tokens are computed, on one core, by CPU time.

python examples/benchmarks/speed/encoder_speed.py PHOTOS [ENCODER]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch.nn import functional as F

from cropguard.data.photo.cache import square_photo
from cropguard.nn.backbones.attentive import Attentive
from cropguard.nn.cpu.onnx_encoder import encode_in_int8
from cropguard.nn.inference import InferenceGraph

SIDE, PHOTOS = 224, 12


@torch.no_grad()
def main(folder, name="vit_base_patch14_dinov2.lvd142m"):
    torch.set_num_threads(1)
    graph = InferenceGraph(Attentive(image_size=SIDE, encoder=name), classes=1, image_size=SIDE).eval()
    paths, encoder = sorted(Path(folder).rglob("*.jpg")), graph.backbone.encoder
    pixels = [torch.tensor(square_photo(path, SIDE)) for path in paths[:: len(paths) // PHOTOS][:PHOTOS]]
    images = [graph.normalise(photo[None].permute(0, 3, 1, 2)) for photo in pixels]
    print("| Way | First photo, s | Photos a second | Cosine to fp32: class token | All tokens |")
    with TemporaryDirectory() as cache:
        ways = {
            "fp32": encoder.forward_features,
            "bf16": torch.autocast("cpu")(encoder.forward_features),
            "int8": lambda image: encode_in_int8(encoder, image, Path(cache, "encoder.onnx")),
        }
        tokens = {}
        for way, encode in ways.items():
            started = time.process_time()
            encode(images[0])
            warm = time.process_time()
            tokens[way] = torch.cat([encode(image).float() for image in images])
            rate = len(images) / (time.process_time() - warm)
            cosines = F.cosine_similarity(tokens[way], tokens["fp32"], dim=2)
            faith = f"{cosines[:, 0].mean():.4f} | {cosines.mean():.4f}"
            print(f"| {way} | {warm - started:.1f} | {rate:.1f} | {faith} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
