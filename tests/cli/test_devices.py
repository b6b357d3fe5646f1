"""Two CPU processes on loopback."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
import torch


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


def test_torchrun_writes_one_run(sample):
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
    ]
    with socket.create_server(("127.0.0.1", 0)) as free:
        launcher.append(f"--master-port={free.getsockname()[1]}")
    options = tiny.options(sample, trainer__devices=2, trainer__max_epochs=1)
    subprocess.run(
        [*launcher, "-m", "cropguard_cli", "fit", *options, "--output=out"], check=True, timeout=300
    )
    assert [path.name for path in Path().iterdir()] == ["out"]
    assert torch.load("out/best.ckpt")["global_step"] == 2  # one process would take four steps
