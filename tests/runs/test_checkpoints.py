from pathlib import Path

import pytest
import torch

from cropguard import Classifier
from cropguard.errors import CropGuardError, UsageError
from cropguard.runs.checkpoints import load_classifier


def edited(trained, change):
    checkpoint = torch.load(trained / "best.ckpt", weights_only=True)
    change(checkpoint)
    torch.save(checkpoint, "edited.ckpt")
    return Path("edited.ckpt")


class MakesAFolder:
    def __reduce__(self):
        return Path.mkdir, (Path("called"),)


def test_a_checkpoint_cannot_call_what_it_pickles(trained):
    path = edited(trained, lambda checkpoint: checkpoint.update(extra=MakesAFolder()))
    with pytest.raises(CropGuardError, match="plain values"):
        load_classifier(path)
    assert not Path("called").exists()


def test_the_users_own_backbone_is_imported_only_with_consent(trained, tmp_path, monkeypatch):
    Path("my_leaf_net.py").write_text(
        "import pathlib, timm, torch\npathlib.Path('imported').touch()\n"
        "class Net(torch.nn.Module):\n"
        "    def __new__(cls):\n        return timm.create_model('test_efficientnet', num_classes=0)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    path = edited(
        trained, lambda checkpoint: checkpoint["cropguard"]["spec"].update(backbone="my_leaf_net.Net")
    )
    with pytest.raises(UsageError, match=r"CROPGUARD_TRUST=my_leaf_net\.Net"):
        load_classifier(path)
    assert not Path("imported").exists()
    monkeypatch.setenv("CROPGUARD_TRUST", "my_leaf_net.Net")
    assert load_classifier(path)[0].head.out_features == 4


def test_a_checkpoint_from_a_later_release_is_refused(trained):
    with pytest.raises(CropGuardError, match="format version 3"):
        load_classifier(edited(trained, lambda checkpoint: checkpoint["cropguard"].update(format=3)))


def test_weights_that_are_not_numbers_are_refused(trained):
    path = edited(trained, lambda checkpoint: checkpoint["state_dict"]["graph.head.bias"].fill_(torch.nan))
    with pytest.raises(CropGuardError, match="not numbers"):
        load_classifier(path)


def test_a_truncated_checkpoint_is_named(trained):
    Path("cut.ckpt").write_bytes((trained / "best.ckpt").read_bytes()[:5000])
    with pytest.raises(CropGuardError, match=r"cut\.ckpt is damaged"):
        load_classifier(Path("cut.ckpt"))


@pytest.mark.parametrize(
    "schedule", ["my_rates.Rate", {"class_path": "LambdaLR", "init_args": {"lr_lambda": "my_rates.Rate"}}]
)
def test_a_checkpoints_hyperparameters_import_nothing_without_consent(
    trained, tmp_path, monkeypatch, schedule
):
    Path("my_rates.py").write_text("import pathlib\npathlib.Path('imported').touch()\n")
    monkeypatch.syspath_prepend(tmp_path)
    path = edited(trained, lambda checkpoint: checkpoint["hyper_parameters"].update(schedule=schedule))
    with pytest.raises(UsageError, match=r"CROPGUARD_TRUST=my_rates\.Rate"):
        Classifier.load_from_checkpoint(path)
    assert not Path("imported").exists()
