from pathlib import Path

import pytest

from cropguard.data.labels.class_map import new_names
from cropguard.data.source import Source
from cropguard.errors import UsageError
from cropguard.recipes import read_recipe

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def written(text):
    Path("file.yaml").write_text(text)
    return "file.yaml"


@pytest.mark.parametrize("read", [read_recipe, lambda name: new_names(name, ["x"])])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 500 + "]" * 500, "more than 20 deep"),
        ("".join(f"{' ' * n}a:\n" for n in range(500)), "more than 20 deep"),
        ("a: &a [*a]", "more than 20 deep"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(500)), "20 deep"),
        (ALIASES, "more than 10,000 values"),
        ("a: x\na: y", "line 2: `a` is given twice"),
    ],
    ids=["brackets", "indents", "itself", "chain", "aliases", "twice"],
)
def test_excess_is_refused(read, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(written(text))


def test_aliases_null_and_empty_sections_are_read():
    recipe = read_recipe(written("model:\ndata: &a {preset: null}\naugment: {<<: *a, size: 2}"))
    assert recipe == {"data": {"preset": None}, "augment": {"preset": None, "size": 2}}


def test_an_empty_setting_is_named():
    with pytest.raises(UsageError, match=r"line 3: `data\.root` is empty"):
        read_recipe(written("data:\n  val: 0.1\n  root:\n"))
    with pytest.raises(UsageError, match="root` is empty"):
        Source(root=None).entries()
