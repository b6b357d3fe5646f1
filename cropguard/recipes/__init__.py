"""Packaged recipes, and reading a recipe's YAML."""

from pathlib import Path
from typing import Any

import yaml

from cropguard.errors import UsageError

FOLDER = Path(__file__).parent
DEFAULT = "default.yaml"
SECTIONS = {"model", "data", "trainer", "segment", "augment"}


def find_recipe(name: str | Path) -> Path:
    """The file of that name if there is one, else the packaged recipe."""
    if Path(name).is_file():
        return Path(name)
    packaged = {path.name: path for path in FOLDER.rglob("*.yaml")}
    if found := packaged.get(f"{str(name).removesuffix('.yaml')}.yaml"):
        return found
    raise UsageError(f"There is no file {name}. The packaged recipes are: {', '.join(sorted(packaged))}.")


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML would keep the last of two `model:` sections, and drop the other without a word."""
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise yaml.MarkedYAMLError(
                    problem=f"`{key.value}` is given twice", problem_mark=key.start_mark
                )
        return super().construct_mapping(node, deep)


def read_recipe(name: str | Path) -> dict[str, Any]:
    path = find_recipe(name)
    try:
        with path.open("rb") as file:
            content = yaml.load(file, _Loader)
    except yaml.reader.ReaderError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML: {error}\nCheck for tabs and no-break spaces.") from error
    if not isinstance(content, dict):
        raise UsageError(f"{path} holds no settings. A recipe has sections such as `model:` and `data:`.")
    for section in SECTIONS & content.keys():
        if not isinstance(content[section], dict | None):
            raise UsageError(f"In {path}, `{section}:` takes indented settings, one on each line.")
    return {key: value for key, value in content.items() if key not in SECTIONS or value}
