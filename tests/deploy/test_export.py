import json
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import tiny
import torch
from PIL import Image

import cropguard
from cropguard.data.manifest import Manifest
from cropguard.deploy.export import export
from cropguard.deploy.export_check import Check
from cropguard.deploy.formats import module_of, torchscript
from cropguard.deploy.input_cutouts import cutter_for
from cropguard.errors import CropGuardError
from cropguard.io.onnx_weights import narrow_weights
from cropguard.runs.checkpoints import load_classifier
from cropguard.weights import READY, SEGMENTER

TORCH_ALONE = """
import json, sys, torch
files = {"cropguard.json": ""}
model = torch.jit.load(sys.argv[1], _extra_files=files)
probabilities = model(torch.load("photos.pt"))[0].tolist()
assert not {"cropguard", "timm", "torchvision"} & set(sys.modules)
print(json.dumps([json.loads(files["cropguard.json"]), probabilities]))
"""
PREDICT_WITHOUT_TORCH = """
import sys
from cropguard_cli.main import main
assert main(["predict", *sys.argv[1:]]) == 0 and "torch" not in sys.modules
"""


@pytest.fixture(scope="module")
def onnx_file(trained, tmp_path_factory):
    return export("onnx", trained, tmp_path_factory.mktemp("export") / "model.onnx").path


def batch(sample, size):
    photos = [np.array(Image.open(path).resize(size)) for path in sorted(sample.glob("*/*001.jpg"))[:3]]
    return torch.from_numpy(np.stack(photos)).permute(0, 3, 1, 2).contiguous()


def test_torchscript_runs_with_torch_alone(trained, sample):
    photos = batch(sample, (131, 57))
    torch.save(photos, "photos.pt")
    path = export("torchscript", trained).path
    metadata, probabilities = json.loads(subprocess.check_output([sys.executable, "-c", TORCH_ALONE, path]))
    graph, spec = load_classifier(trained / "best.ckpt")
    assert (metadata["classes"], metadata["format"]) == (spec["classes"], 1)
    torch.testing.assert_close(torch.tensor(probabilities), graph(photos)[0], atol=1e-4, rtol=0)


@pytest.mark.parametrize("size", [(32, 32), (16, 20), (700, 90)])
def test_onnx_takes_any_number_and_size_of_photos(onnx_file, trained, sample, size):
    session, photos = onnxruntime.InferenceSession(onnx_file), batch(sample, size)
    graph, spec = load_classifier(trained / "best.ckpt")
    assert (
        json.loads(session.get_modelmeta().custom_metadata_map["cropguard.json"])["classes"]
        == spec["classes"]
    )
    outputs = session.run(None, {session.get_inputs()[0].name: photos.numpy()})
    for found, expected in zip(outputs, graph(photos), strict=True):
        np.testing.assert_allclose(found, expected.detach(), atol=1e-4)


@pytest.mark.parametrize("cuts", [False, True])
def test_a_mobilenet_gives_the_same_answers_in_onnx_and_int8_spares_its_refusals(sample, cuts, capfd):
    stored = {"method": "net", "part": "leaf", "name": "model.onnx", "content": SEGMENTER.read_bytes()}
    graph = torch.nn.Sequential(cutter_for({"segmentation": cuts and stored}), load_classifier(READY)[0])
    module_of("onnx").write(graph.eval(), "{}", path := Path("model.onnx"))
    photos = batch(sample, (310, 170))
    found = onnxruntime.InferenceSession(path).run(None, {"photos": photos.numpy()})
    for ours, expected in zip(found, graph(photos), strict=True):
        np.testing.assert_allclose(ours, expected.detach(), atol=1e-3)
    assert b"site-packages" not in path.read_bytes()
    assert capfd.readouterr().out == ""
    narrow_weights(model := onnx.load(path), "int8")
    shapes = [sorted(it.shape) for it in (graph[1].refusals.centres, graph[1].refusals.axes)]
    kept = [it for it in model.graph.initializer if sorted(it.dims) in shapes and "head" not in it.name]
    assert [it.data_type for it in kept] == [onnx.TensorProto.FLOAT] * 2


def test_onnx_holds_no_paths_of_this_computer(onnx_file):
    assert b"site-packages" not in onnx_file.read_bytes()


def test_predict_with_onnx_does_not_import_torch(onnx_file, trained, sample):
    photo = next(sample.glob("rust/*.jpg"))
    line = subprocess.check_output(
        [sys.executable, "-c", PREDICT_WITHOUT_TORCH, photo, "--model", onnx_file, "--json"]
    )
    assert json.loads(line)["top"] == pytest.approx(cropguard.load(trained).diagnose(photo).top, abs=1e-4)


def test_numbered_classes_keep_their_names(cli, sample):
    for name, number in (("rust", "1"), ("blight", "2"), ("healthy", "10")):
        shutil.copytree(sample / name, Path("data", number))
    assert cli("fit", *tiny.options("data", trainer__max_epochs=1)).status == 0
    assert cli("export", "--format", "torchscript", "--output", "model.pt").status == 0
    photo = next(Path("data/10").iterdir())
    assert cropguard.load("model.pt").classes == ["1", "10", "2"]
    assert cropguard.load("model.pt").diagnose(photo).top == pytest.approx(
        cropguard.load().diagnose(photo).top, abs=1e-4
    )


def test_an_export_that_answers_otherwise_is_not_kept(trained, monkeypatch):
    def write_wrongly(graph, metadata, path):
        graph[-1].head.bias.data[0] += 3
        write(graph, metadata, path)

    write = torchscript.write
    monkeypatch.setattr(torchscript, "write", write_wrongly)
    with pytest.raises(CropGuardError, match="not kept"):
        export("torchscript", trained)
    assert not list(Path().iterdir())


def test_an_existing_file_is_replaced_only_when_asked(cli, trained):
    Path("model.pt").write_text("mine")
    arguments = ("export", "--format", "torchscript", "--model", trained, "--output")
    assert cli(*arguments, "model.pt").status == 2
    assert Path("model.pt").read_text() == "mine"
    for name in ("best.ckpt", "manifest.csv", "config.yaml"):
        assert cli(*arguments, trained / name, "--overwrite").status == 2
    assert cli(*arguments, "model.pt", "--overwrite").status == 0
    assert len(cropguard.load("model.pt").classes) == 4


def test_pt2_takes_any_number_and_size_and_holds_no_paths(trained, sample):
    path, graph = export("pt2", trained).path, load_classifier(trained / "best.ckpt")[0]
    model = torch.export.load(path).module()
    for photos in (batch(sample, (131, 57)), batch(sample, (16, 16))[:1]):
        torch.testing.assert_close(model(photos), graph(photos), atol=1e-4, rtol=0)
    assert b"site-packages" not in path.read_bytes()


def test_a_pruned_int8_export_is_smaller_and_is_scored_on_every_validation_photo(trained, onnx_file):
    result = export(
        "onnx", trained, Path("small.onnx"), int8=True, prune=0.3, recovery_epochs=1, max_loss=100
    )
    assert result.megabytes < 0.5 * onnx_file.stat().st_size / 1e6
    rows = Manifest.load(trained / "manifest.csv").select("val")
    answers = cropguard.load("small.onnx", severity=False).diagnose_all(row.path for row in rows)
    right = [answer.label == row.label for answer, row in zip(answers, rows, strict=True)]
    assert (result.check.photos, result.check.accuracy) == (len(rows), pytest.approx(np.mean(right)))
    assert [path.name for path in Path().iterdir()] == ["small.onnx"]


@pytest.mark.parametrize(
    ("accuracy", "fewer", "is_kept"), [(0.89, 0.1, True), (0.885, 0, False), (0.9, 0.2, False)]
)
def test_a_smaller_export_may_lose_one_point(trained, onnx_file, monkeypatch, accuracy, fewer, is_kept):
    monkeypatch.setattr(
        "cropguard.deploy.formats.onnx.write", lambda *given: shutil.copy(onnx_file, given[-1])
    )
    monkeypatch.setattr(
        "cropguard.deploy.export.check", lambda *_: Check(200, 0.3, 0.9, accuracy, 0.9, fewer, 1)
    )
    with nullcontext() if is_kept else pytest.raises(CropGuardError, match="not kept"):
        export("onnx", trained, Path("small.onnx"), int8=True)
    assert Path("small.onnx").exists() == is_kept


def test_shrinking_without_validation_photos_is_refused(trained):
    with pytest.raises(CropGuardError, match="validation photos"):
        export("onnx", Path(shutil.copy(trained / "best.ckpt", ".")), int8=True)


@pytest.mark.parametrize("side", [384, 1024])
def test_predict_agrees_with_an_export_that_is_given_the_whole_photo(trained, onnx_file, side):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)).save("leaf.jpg")
    whole = np.array(Image.open("leaf.jpg")).transpose(2, 0, 1)[None]
    expected = onnxruntime.InferenceSession(onnx_file).run(None, {"photos": whole})[0][0]
    model = cropguard.load(trained, severity=False)
    assert model.diagnose("leaf.jpg").top == pytest.approx(
        dict(zip(model.classes, expected, strict=True)), abs=1e-5
    )


def test_a_torch_without_torchscript_is_named_before_any_work(trained, monkeypatch):
    path = export("torchscript", trained).path
    monkeypatch.delattr(torch.jit, "load")
    monkeypatch.setattr("cropguard.deploy.export.load_classifier", None)
    for attempt in (lambda: export("torchscript", trained), lambda: cropguard.load(path)):
        with pytest.raises(CropGuardError, match=r"has no TorchScript.*pip install"):
            attempt()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
@pytest.mark.parametrize("format", ["pt2", "torchscript"])
def test_a_full_disk_is_an_error_and_no_crash(trained, format):
    with pytest.raises(OSError, match="No space"):
        module_of(format).write(load_classifier(trained / "best.ckpt")[0], "{}", Path("/dev/full"))


def test_an_archive_with_one_changed_weight_is_damaged(trained):
    content = (trained / "best.ckpt").read_bytes()
    bias = load_classifier(trained / "best.ckpt")[0].head.bias.detach().numpy().tobytes()
    Path("model.ckpt").write_bytes(content.replace(bias, bytes(len(bias))))
    with pytest.raises(CropGuardError, match="damaged"):
        cropguard.load("model.ckpt")
