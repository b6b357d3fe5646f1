"""Reading YAML that people write."""

from pathlib import Path
from typing import Any

import yaml

from cropguard.errors import UsageError


def read_yaml(path: Path, *, as_text: bool = False) -> Any:
    """With `as_text` every value is a string, so that classes called `01` or `no` keep their names."""
    try:
        with path.open("rb") as file:
            loader = (yaml.CBaseLoader if as_text else yaml.SafeLoader)(file)
            if (document := loader.get_single_node()) is None:
                return None
            _refuse_repeats(document, set())
            return loader.construct_document(document)
    except yaml.reader.ReaderError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML: {error}\nCheck for tabs and no-break spaces.") from error


def _refuse_repeats(node: yaml.Node, visited: set[yaml.Node]) -> None:
    """PyYAML would keep the last of two `model:` sections, and drop the other without a word."""
    if node in visited or isinstance(node, yaml.ScalarNode):
        return
    visited.add(node)
    keys = set()
    for child in node.value:
        if isinstance(node, yaml.MappingNode):
            key, child = child
            if str(key.value) in keys:
                raise yaml.MarkedYAMLError(
                    problem=f"`{key.value}` is given twice", problem_mark=key.start_mark
                )
            keys.add(str(key.value))
        _refuse_repeats(child, visited)
