"""The manual's Python examples run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

from cropguard.weights import READY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]


@pytest.mark.parametrize(
    ("name", "printed"), [("python", "Check(photos="), ("deployment", "rust"), ("data", ".jpg (64, 64, 3)")]
)
def test_python_examples(name, printed, sample, capsys):
    shutil.copytree(sample, "data")
    shutil.copy(sample / "rust/rust_001.jpg", "leaf.jpg")
    shutil.copy(READY, "tomato.onnx")
    for example in re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{name}.md").read_text(), re.DOTALL):
        exec(example, {})
    assert printed in capsys.readouterr().out
