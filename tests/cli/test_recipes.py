"""Every packaged recipe runs through the real command line, shrunk and without downloads."""

import math
from pathlib import Path

import pytest
import tiny

import cropguard
from cropguard.recipes import FOLDER, read_recipe

SMALL = ["--trainer.max_epochs=1", "--trainer.limit_train_batches=2", "--data.batch_size=2"]


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.yaml")))
@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed"])
def test_recipe(cli, sample, name, precision):
    recipe = read_recipe(name)
    classifies = "task" not in recipe
    options = ["--model.pretrained=false", "--data.image_size=48"] if classifies else []
    options += [f"--trainer.precision={precision}"]
    if name == "field.yaml":
        options += ["--model.backbone_args={encoder: test_vit}"]
    if "augment" in recipe:
        outcome = cli("run", "--config", name, "--data.root", sample, *SMALL, *options, *tiny.CHAIN)
    else:
        outcome = cli("fit", "--config", name, "--data.root", sample, *SMALL, *options)
    assert outcome.status == 0, outcome.err

    (folder,) = Path("runs").iterdir()
    (epoch,) = tiny.table(folder / "fit" / "metrics.csv" if "augment" in recipe else folder / "metrics.csv")
    assert 0 < float(epoch["train_loss"]) < math.inf
    if classifies:
        top = cropguard.load(severity=False).diagnose(sample / "rust" / "rust_001.jpg").top
        assert sorted(top) == ["blight", "healthy", "powdery_mildew", "rust"]
        assert sum(top.values()) == pytest.approx(1, abs=1e-4)
