"""Cutting new photos for a classifier that learnt from cut-outs."""

from collections.abc import Callable, Mapping
from typing import Any

from torch import nn

from cropguard.data.photo.reading import Pixels
from cropguard.nn.segmenter import Cutout
from cropguard.segment.embedded_segmenter import segmenter_file
from cropguard.segment.methods import load_segmenter
from cropguard.segment.pictures import cut_out


def cutter_for(spec: Mapping[str, Any]) -> nn.Module:
    """What goes before the classifier's graph. GrabCut cannot go into a graph."""
    segmentation = spec["segmentation"]
    if not segmentation or segmentation["method"] != "net":
        return nn.Identity().eval()
    from cropguard.tasks.segmenter.onnx_file import load_network

    with segmenter_file(segmentation) as path:
        return Cutout(load_network(path), segmentation["part"])


def grabcut_for(spec: Mapping[str, Any]) -> Callable[[Pixels], Pixels] | None:
    segmentation = spec["segmentation"]
    if not segmentation or segmentation["method"] == "net":
        return None
    with segmenter_file(segmentation) as path:
        segmenter = load_segmenter(model=path)
    return lambda photo: cut_out(photo, segmenter(photo), segmentation["part"])
