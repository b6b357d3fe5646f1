"""Named choices of classes."""

import logging
from collections.abc import Collection

from cropguard.data.labels.class_names import crop_of, name_key
from cropguard.errors import UsageError
from cropguard.wording import option, some

log = logging.getLogger(__name__)

# The crops that each preset keeps; none means all. Any crop's name is a preset too.
PRESETS: dict[str, tuple[str, ...]] = {
    "plantvillage": (),
    "plantvillage-17": ("maize", "potato", "tomato"),
    "tomato": ("tomato",),
    "maize": ("maize",),
    "cucumber": ("cucumber",),
}


def preset_classes(preset: str | None, labels: Collection[str]) -> set[str]:
    """The labels that `preset` keeps."""
    if preset is None:
        return set(labels)
    crop_by_label = {label: crop_of(label) for label in labels}
    present = sorted({crop for crop in crop_by_label.values() if crop})
    known = {name_key(name): crops for name, crops in PRESETS.items()}
    known |= {name_key(crop): (crop,) for crop in present}
    if crop := crop_of(preset):
        known.setdefault(name_key(preset), (crop,))
    if name_key(preset) not in known:
        names = dict.fromkeys([*PRESETS, *present])
        raise UsageError(f"There is no preset {preset}. Choose one of: {', '.join(names)}.")
    crops = known[name_key(preset)]
    if not crops:
        return set(labels)
    if not present and len(crops) == 1:
        log.info("No class names a crop, so all are taken to be %s.", crops[0])
        return set(labels)
    if missing := [crop for crop in crops if crop not in present]:
        raise UsageError(
            f"Preset {preset} needs classes of {some(missing)}, and the data has only: "
            f"{some(present or sorted(labels))}. Choose another {option('data.preset')}, or null for all "
            "classes."
        )
    # Among one crop's classes, `Healthy` needs no crop in its name.
    return {
        label for label, crop in crop_by_label.items() if crop in crops or (not crop and len(present) == 1)
    }
