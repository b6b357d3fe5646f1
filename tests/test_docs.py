"""The manual's Python examples and its tutorial run, and its links and pictures lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

from cropguard.weights import READY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "examples/README.md", *ROOT.glob("docs/**/*.md")]
TEXTS = {page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8") for page in sorted(PAGES)}

# What the last example of each page prints.
PRINTED = {
    "docs/augmentation.md": "runs",
    "docs/data.md": ".jpg (64, 64, 3)",
    "docs/deployment.md": "rust",
    "docs/python.md": "Check(photos=",
    "docs/segmentation.md": "Severity: ",
}
# The examples are made short, and kept from downloading weights.
SMALLER = {
    "image_size=224": "image_size=64",
    '.ra_in1k"': '.ra_in1k", pretrained=False',
    "max_epochs=2": "max_steps=1, limit_val_batches=1",
    'gan="iar"': 'gan="iar", pretrained=False, width=4, size=64',
    "minutes=10": "minutes=0.01, count=1",
    '("masked")': '("masked", crop=64, batch_size=2)',
}


def links(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", TEXTS[name]):
        yield ((ROOT / name).parent / target if target else ROOT / name).resolve(), anchor


@pytest.mark.parametrize("name", TEXTS)
def test_links(name):
    for file, anchor in links(name):
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]
    for path in re.findall(r"examples/[\w/-]+\.\w+", TEXTS[name]):
        assert (ROOT / path).exists()
    for path in (
        re.findall(r"`(\w+/[\w-]+\.(?:py|yaml))", TEXTS[name]) if name.startswith("docs/results") else ()
    ):
        assert (ROOT / "examples/benchmarks" / path).exists()


def test_every_picture_is_shown():
    shown = {file for name in TEXTS for file, _ in links(name)}
    assert set(ROOT.resolve().glob("docs/pictures/*")) <= shown


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if "```python" in text])
def test_python_examples(name, sample, capsys):
    shutil.copytree(sample, "data")
    shutil.copytree(sample / "rust", "masked/images")
    shutil.copytree(sample / "masks/rust", "masked/masks")
    shutil.copy(sample / "rust/rust_001.jpg", "leaf.jpg")
    shutil.copy(READY, "tomato.onnx")
    for example in re.findall(r"```python\n(.*?)```", TEXTS[name], re.DOTALL):
        for full, small in SMALLER.items():
            example = example.replace(full, small)
        exec(example, {})
    assert PRINTED[name] in capsys.readouterr().out


def test_the_tutorial(cli):
    """As typed, up to the app, which has tests of its own."""
    for command in re.findall(r"^\$ cropguard (.*)", TEXTS["docs/tutorial.md"], re.MULTILINE):
        outcome = cli(*command.split())
        assert outcome.status == 0, outcome.err
    assert "rust_000.jpg: rust (" in outcome.out
