"""Saving a picture of where the model looked, for each diagnosed photo."""

from dataclasses import replace
from pathlib import Path

import torch

from cropguard.data.photo.listing import RESULTS_MARK
from cropguard.data.photo.reading import read_for_model
from cropguard.deploy.diagnosis import Diagnosis
from cropguard.deploy.input_cutouts import cutter_for, grabcut_for
from cropguard.errors import CropGuardError, UsageError
from cropguard.io.files import write_text
from cropguard.nn.heat import with_heat
from cropguard.runs.checkpoints import load_classifier
from cropguard.segment.pictures import save_picture
from cropguard.wording import option


class HeatMaps:
    def __init__(self, model: Path, folder: Path) -> None:
        if folder.is_file() or any(folder.glob("*")):
            raise UsageError(f"{folder} is not an empty folder. Choose another {option('heat_maps')}.")
        try:
            self.graph, self.spec = load_classifier(model)
        except CropGuardError as error:
            raise UsageError(
                "Heat maps need a run's folder, a checkpoint or ready, not an export."
            ) from error
        self.cutter, self.grabcut = cutter_for(self.spec), grabcut_for(self.spec)
        self.folder, self.saved = folder, 0

    def add(self, diagnosis: Diagnosis) -> Diagnosis:
        if not diagnosis.label or not diagnosis.path or diagnosis.seconds is not None:
            return diagnosis
        photo = read_for_model(Path(diagnosis.path), self.graph.image_size)
        seen = torch.tensor(self.grabcut(photo) if self.grabcut else photo)[None].permute(0, 3, 1, 2)
        image = self.graph.resize(self.cutter(seen))
        if not self.saved:
            write_text(self.folder / RESULTS_MARK, "")
        self.saved += 1  # the number keeps photos of one name apart
        path = self.folder / f"{self.saved:05}-{Path(diagnosis.path).stem[:50]}.jpg"
        save_picture(path, with_heat(photo, self.graph, image, self.spec["classes"].index(diagnosis.label)))
        return replace(diagnosis, heat_map=str(path))
