"""Start-up, and diagnosing one photo and a folder, through the command line and from Python.

python examples/benchmarks/speed/predict_speed.py CLASS_FOLDERS [PHOTOS]
"""

import sys
import time
from pathlib import Path
from statistics import median

from harness import CROPGUARD, MOBILENET, PEERS, cold_start, link_photos, spread, timed

import cropguard

count = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
photos = spread(Path(sys.argv[1]), count)
with cold_start():
    data = link_photos(photos, Path("data"))
    timed(
        *CROPGUARD,
        "fit",
        "--config=quick.yaml",
        "--data.root",
        link_photos(photos[::8], Path("few")),
        "--output=run",
    )
    for name, file in (("onnx", "model.onnx"), ("torchscript", "model.pt")):
        exporting = timed(*CROPGUARD, "export", "--format", name, "--model=run", "--output", file)
        print(f"export {name}: {exporting.seconds:.1f} s")
    print(f"--help: {median(timed(*CROPGUARD, '--help').seconds for _ in range(5)):.2f} s")
    fastai = timed(*PEERS, "fastai_predict", data, MOBILENET)
    print(
        f"fastai: get_preds {count / fastai.json:.0f} photos/s; whole process {fastai.seconds:.1f} s",
        flush=True,
    )
    for model, severity in (("model.onnx", False), ("model.onnx", True), ("run", False), ("model.pt", False)):
        command = (*CROPGUARD, "predict", "--json", "--model", model, f"--severity={severity}")
        one = median(timed(*command, photos[0]).seconds for _ in range(3))
        whole = timed(*command, data).seconds
        predictor = cropguard.load(model, severity=severity)
        started = time.perf_counter()
        answered = sum(diagnosis.status != "error" for diagnosis in predictor.diagnose_all(data))
        loaded = time.perf_counter() - started
        print(
            f"{model}, severity {severity}: one photo {one:.2f} s; folder {whole:.1f} s "
            f"({fastai.seconds / whole:.1f}x); "
            f"Python {answered / loaded:.0f} photos/s ({fastai.json / loaded:.1f}x)",
            flush=True,
        )
