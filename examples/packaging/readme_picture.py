"""Draws docs/diagnosis.png from the run that `make demo` leaves.

python examples/readme_picture.py demo/rust/rust_001.jpg
"""

import sys
import tempfile
from pathlib import Path

from matplotlib.figure import Figure

import cropguard
from cropguard.data.photo.reading import read_photo
from cropguard.deploy.heat_maps import HeatMaps
from cropguard.segment.methods import load_segmenter
from cropguard.segment.pictures import overlay

path, model = Path(sys.argv[1]), cropguard.load()
photo, diagnosis = read_photo(path), model.diagnose(path)
with tempfile.TemporaryDirectory() as folder:
    heat = read_photo(Path(HeatMaps(model.path, Path(folder)).add(diagnosis).heat_map))
panels = {
    "A generated leaf": photo,
    f"Lesions cover {diagnosis.severity:.1f}%": overlay(photo, load_segmenter()(photo)),
    f"{diagnosis.label}, {diagnosis.confidence:.0%} confident": heat,
}
figure = Figure((6.6, 2.4), layout="constrained")
for axes, (title, picture) in zip(figure.subplots(1, 3), panels.items(), strict=True):
    axes.imshow(picture, interpolation="lanczos")
    axes.set_title(title, fontsize=11)
    axes.set_axis_off()
figure.savefig(Path(__file__).parents[2] / "docs/diagnosis.png", dpi=100)
