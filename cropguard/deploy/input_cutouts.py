"""Cutting new photos for a classifier that learnt from cut-outs."""

from collections.abc import Callable, Mapping
from typing import Any

from torch import Tensor, nn

from cropguard.data.photo.reading import Pixels
from cropguard.nn.segmenter import Cutout
from cropguard.segment.embedded_segmenter import segmenter_file
from cropguard.segment.methods import load_segmenter
from cropguard.segment.pictures import cut_out


class Cutter(nn.Module):
    """uint8 photos to float cut-outs of the same size."""

    def __init__(self, segmentation: Mapping[str, Any]) -> None:
        from cropguard.tasks.segmenter.onnx_file import load_network

        super().__init__()
        with segmenter_file(segmentation) as path:
            self.cutout = Cutout(load_network(path), segmentation["part"])

    def forward(self, photos: Tensor) -> Tensor:
        cut: Tensor = self.cutout(photos.float())
        return cut


def cutter_for(spec: Mapping[str, Any]) -> nn.Module:
    """What goes before the classifier's graph. GrabCut cannot go into a graph."""
    segmentation = spec["segmentation"]
    return (
        Cutter(segmentation) if segmentation and segmentation["method"] == "net" else nn.Identity()
    ).eval()


def grabcut_for(spec: Mapping[str, Any]) -> Callable[[Pixels], Pixels] | None:
    segmentation = spec["segmentation"]
    if not segmentation or segmentation["method"] == "net":
        return None
    with segmenter_file(segmentation) as path:
        segmenter = load_segmenter(model=path)
    return lambda photo: cut_out(photo, segmenter(photo), segmentation["part"])
