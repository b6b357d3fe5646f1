"""Limiting an answer to one crop, unless the model sees another. The app's `rank` does the same."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cropguard.data.labels.class_names import crop_of, name_key
from cropguard.errors import UsageError
from cropguard.wording import option, some


class CropChoice:
    """With no crop, every class is allowed."""

    def __init__(self, crop: str | None, classes: Sequence[str]) -> None:
        crops = [crop_of(name) or "" for name in classes]
        self.allowed = np.array([not crop or name_key(it) == name_key(crop_of(crop) or crop) for it in crops])
        self._same_crop = np.equal.outer(crops, crops)
        if not self.allowed.any():
            remedy = f"Its classes name no crop, so leave out {option('crop')}."
            if known := some(sorted(set(crops) - {""}), 30):
                remedy = f"Its crops are: {known}."
            raise UsageError(f"The model has no class of {crop}. {remedy}")
        if crop and self.allowed.sum() == 1:
            raise UsageError(
                f"The model knows {crop} only as {classes[int(self.allowed.argmax())]}, and would call any "
                "such leaf that. Train on photos of its diseases."
            )

    def rival(self, probabilities: NDArray[np.float32]) -> int | None:
        """The likeliest class, or else the best of the likeliest crop, if that is not allowed."""
        of_likeliest_crop = self._same_crop[(self._same_crop @ probabilities).argmax()]
        favoured = (probabilities.argmax(), (probabilities * of_likeliest_crop).argmax())
        return next((int(index) for index in favoured if not self.allowed[index]), None)
