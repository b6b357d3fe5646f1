import pytest
import torch
from torch import nn

from cropguard.errors import CropGuardError, UsageError
from cropguard.nn.backbones.registry import create_backbone, is_built_in
from cropguard.nn.inference import InferenceGraph
from cropguard.nn.probe import fit_head


@pytest.mark.parametrize(
    ("name", "features"),
    [
        ("test_vit", 64),
        ("test_resnet.r160_in1k", 96),
        ("torchvision/shufflenet_v2_x0_5", 1024),
        ("torch.nn.Flatten", 3072),
    ],
)
def test_any_name_gives_probabilities_for_photos_of_any_size(name, features):
    spec = {"backbone": name, "backbone_args": None, "image_size": 32, "classes": ["a", "b", "c"]}
    graph = InferenceGraph.from_spec(spec).eval()
    assert graph.head.in_features == features
    probabilities, _ = graph(torch.randint(256, (2, 3, 17, 90), dtype=torch.uint8))
    assert probabilities.shape == (2, 3)
    assert probabilities.sum(dim=1).tolist() == pytest.approx([1, 1])


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean resnet18"):
        create_backbone("resnet_18")


def test_weights_that_cannot_be_had_stop_the_work(monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_: open("absent"))  # noqa: PTH123, SIM115
    with pytest.raises(CropGuardError, match="Could not download"):
        create_backbone("test_resnet.r160_in1k")


@pytest.mark.parametrize("name", ["os.system", "hf-hub:someone/model", "local-dir:.", "resnet18.no_such_tag"])
def test_only_listed_names_are_built_in(name):
    assert not is_built_in(name)


def test_the_head_is_fitted_whatever_the_features_scale():
    torch.manual_seed(0)
    labels = torch.arange(90) % 3
    features = 1000 + 50 * (nn.functional.one_hot(labels, 8) + 0.1 * torch.randn(90, 8))
    head = nn.Linear(8, 3)
    fit_head(head, features, labels, label_smoothing=0.3)
    assert head(features).argmax(dim=1).tolist() == labels.tolist()
    assert head(features).softmax(dim=1).amax(dim=1).mean().item() == pytest.approx(0.8, abs=0.03)
