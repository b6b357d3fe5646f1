"""The packaged models. docs/ says what they learnt from, and how to rebuild them."""

from pathlib import Path

READY = Path(__file__).with_name("ready.onnx")
READY_RECORD = Path(__file__).with_name("ready-record.npz")
LESION_SVM = Path(__file__).with_name("lesion-svm.npz")
SEGMENTER = Path(__file__).with_name("segmenter.onnx")
SEGMENTER_SIDE = 352  # photos are squeezed into a square of this side
SEGMENTER_KEY = "cropguard.segmenter"  # the ONNX metadata entry that holds the format version
SEGMENTER_FORMAT = 1


def not_a_segmenter(path: Path) -> str:
    return f"{path} is not a CropGuard segmenter. Make one with `cropguard fit --config segmenter.yaml`."
