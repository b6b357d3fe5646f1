"""Giving the classes of several datasets the same names."""

from collections.abc import Iterable
from pathlib import Path

from cropguard.data.labels.class_names import match_classes
from cropguard.data.labels.columns import value
from cropguard.errors import UsageError
from cropguard.io.yaml_file import read_yaml
from cropguard.wording import option, some

PUBLIC = "public"  # PlantVillage, PlantDoc and the cucumber photos, under the ready model's names


def new_names(class_map: str | None, labels: Iterable[str]) -> dict[str, str]:
    """Each label's name under the map. One that the map does not list keeps its own."""
    labels = set(labels)
    meaning = _read(class_map, labels) if class_map else {}
    matches = match_classes(labels, meaning)
    return {label: meaning[matches[label]] if label in matches else label for label in labels}


def _read(class_map: str, labels: set[str]) -> dict[str, str]:
    path = Path(__file__).with_name("public-classes.yaml") if class_map == PUBLIC else Path(class_map)
    if not path.is_file():
        raise UsageError(
            f"There is no file {path}. Give {option('data.class_map')} a YAML file, or `{PUBLIC}`."
        )
    content = read_yaml(path, as_text=True)
    form = "Each line is `New name: [a name in the data, another]`."
    if not isinstance(content, dict):
        raise UsageError(f"{path} is no class map. {form}")
    is_pairs = all(isinstance(listed, str) for listed in content.values())
    # Datasets ship their numbers' names the other way round: {"0": "Healthy"}.
    numbered = {key: value(name) for key, name in content.items() if is_pairs and key.isdecimal()}
    matched = len(match_classes(labels, numbered))
    if all(numbered.values()) and matched and matched > len(match_classes(labels, content.values())):
        return numbered
    meaning: dict[str, str] = {}
    for key, listed in content.items():
        name = " ".join(key.split())
        for old in listed if isinstance(listed, list) else [listed]:
            if not (name and old and isinstance(old, str)):
                raise UsageError(f"In {path}, `{name}` is not followed by names. {form}")
            if meaning.setdefault(old, name) != name:
                raise UsageError(f"In {path}, {old} is under both {meaning[old]} and {name}. Keep one.")
    # Data that has the new names already is fine, but pairs may just be written the wrong way round.
    if not match_classes(labels, [*meaning, *(() if is_pairs else content)]):
        raise UsageError(f"{path} renames none of the data's classes: {some(sorted(labels))}. {form}")
    return meaning
