"""Classes that a model could tell by where their photos come from, and not by the leaf."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from cropguard.data.labels.class_names import is_healthy
from cropguard.data.labels.routes import crops_of
from cropguard.wording import some


@dataclass(frozen=True)
class Confounds:
    """Each maps a class to a dataset. Only crops that come from several datasets count."""

    one_source: dict[str, str]  # all the class's photos are from it
    gives_away: dict[str, str]  # it holds nothing else, so its look alone gives the answer

    def __bool__(self) -> bool:
        return bool(self.one_source or self.gives_away)

    @property
    def advice(self) -> str:
        risk = (
            "A model can learn the source instead of the disease. `cropguard augment` lessens that, by "
            "moving lesions onto the source's healthy leaves."
        )
        limit = " The model will not answer `ok` until that source has real photos of a second class."
        return risk + limit * bool(self.gives_away)

    def __str__(self) -> str:
        alone = [f"{dataset} holds only {label}" for label, dataset in self.gives_away.items()]
        rest = {label: dataset for label, dataset in self.one_source.items() if label not in self.gives_away}
        return some([*alone, *(f"{label} comes only from {dataset}" for label, dataset in rest.items())])


def confounds(photos: Iterable[tuple[str, str]]) -> Confounds:
    """Of each photo's dataset and class. More photos of a disease that others have too are no confound."""
    datasets_of, classes_in = defaultdict(set), defaultdict(set)
    datasets_of_crop: dict[str | None, set[str]] = defaultdict(set)
    for dataset, label in photos:
        datasets_of[label].add(dataset)
        classes_in[dataset].add(label)
    crops = crops_of(sorted(datasets_of))
    for label, crop in crops.items():
        datasets_of_crop[crop] |= datasets_of[label]
    # Among several crops, a dataset of plain `healthy` photos is of one of them, though its name hides which.
    whole_datasets = {min(labels) for labels in classes_in.values() if len(labels) == 1}
    of_any_crop = {label for label in whole_datasets if crops[label] is None and is_healthy(label)}
    rivalled = [
        label
        for label, crop in crops.items()
        if (len(datasets_of_crop[crop]) > 1 and list(crops.values()).count(crop) > 1)
        or (label in of_any_crop and len(classes_in) > 1)
    ]
    one_source = {label: min(datasets_of[label]) for label in rivalled if len(datasets_of[label]) == 1}
    gives_away = {
        label: dataset
        for label in rivalled
        for dataset in sorted(datasets_of[label])
        if len(classes_in[dataset]) == 1 and (label in one_source or is_healthy(label))
    }
    return Confounds(one_source, gives_away)
