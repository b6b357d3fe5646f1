"""Reading YAML that people write."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml

from cropguard.errors import UsageError

DEEPEST = 20
MOST_REPEATED = 10_000  # values that aliases stand for


def read_yaml(path: Path, *, as_text: bool = False, sections: Collection[str] = ()) -> Any:
    """With `as_text` every value is a string, so that classes called `01` or `no` keep their names.

    Without it only `sections` may be left empty, which YAML takes for null.
    """
    content, loader_class = path.read_bytes(), yaml.CBaseLoader if as_text else yaml.SafeLoader
    try:
        _refuse_excess(path, loader_class(content))
        loader = loader_class(content)
        if (document := loader.get_single_node()) is None:
            return None
        _check_keys(path, document, sections)
        return loader.construct_document(document)
    except yaml.reader.ReaderError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"{path} is not valid YAML: {error}\nCheck for tabs and no-break spaces.") from error


def _refuse_excess(path: Path, loader: Any) -> None:
    """From the parser's events, before anything recurses. An alias counts as all that it stands for."""
    anchors: dict[str | None, tuple[int, int]] = {}  # size and depth
    opened: list[list[Any]] = [[None, 0, 0]]  # anchor, size and depth so far
    repeated = 0
    while event := loader.get_event():
        anchor, size, depth = getattr(event, "anchor", None), 1, 0
        if isinstance(event, yaml.CollectionStartEvent):
            anchors[anchor] = (1, DEEPEST)  # until it closes, an alias of it would nest without end
            opened.append([anchor, 0, 0])
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size, depth = opened.pop()
            anchors[anchor] = size, depth = size, depth + 1
        elif isinstance(event, yaml.AliasEvent):
            size, depth = anchors.get(anchor, (1, 0))
            repeated += size
        opened[-1][1:] = opened[-1][1] + size, max(opened[-1][2], depth)
        if len(opened) - 1 + depth > DEEPEST:
            raise UsageError(
                f"{path} nests its values more than {DEEPEST} deep. Check its brackets and indents."
            )
        if repeated > MOST_REPEATED:
            raise UsageError(f"The aliases in {path} repeat more than {MOST_REPEATED:,} values. Use fewer.")


def _check_keys(path: Path, node: yaml.Node, sections: Collection[str], above: tuple[str, ...] = ()) -> None:
    """PyYAML would keep the last of two `model:` sections, and drop the other without a word."""
    keys = set()
    for child in () if isinstance(node, yaml.ScalarNode) else node.value:
        names = above
        if isinstance(node, yaml.MappingNode):
            key, child = child
            names += (str(key.value),)
            where = f"{path}, line {key.start_mark.line + 1}: `{'.'.join(names)}`"
            if names in keys:
                raise UsageError(f"{where} is given twice. Keep one.")
            if child.tag.endswith(":null") and not child.value and names[-1] not in sections:
                raise UsageError(f"{where} is empty. Give it a value, or delete the line.")
            keys.add(names)
        _check_keys(path, child, sections, names)
