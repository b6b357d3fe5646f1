"""Two CPU processes on loopback."""

import json
from pathlib import Path

import pytest
import tiny


def test_two_processes_score_each_photo_once_and_write_one_run(cli, sample):
    tiny.in_new_process(
        "fit", *tiny.options(sample, data__val=0.23, trainer__devices=2, trainer__max_epochs=1)
    )
    (folder,) = Path("runs").iterdir()
    (logged,) = tiny.table(folder / "metrics.csv")

    alone = json.loads(cli("validate", "--json", "--output", "alone").out)
    assert alone["photos"] % 2 == 1
    assert float(logged["val_accuracy"]) == pytest.approx(alone["accuracy"])
    assert float(logged["val_macro_f1"]) == pytest.approx(alone["macro_f1"])

    together = tiny.in_new_process(
        "validate", "--json", "--output", "together", "--trainer.devices", 2, "--trainer.accelerator", "cpu"
    )
    assert json.loads(together.stdout) == alone
    one, two = (tiny.table(Path(name, "predictions.csv")) for name in ("alone", "together"))
    assert [float(row["confidence"]) for row in two] == pytest.approx(
        [float(row["confidence"]) for row in one], abs=1e-5
    )
