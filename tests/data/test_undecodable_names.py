import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import tiny

from cropguard.data.manifest import Manifest


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_folder_names_that_are_not_utf8(sample, cli, monkeypatch):
    root = Path(shutil.copytree(sample, os.fsdecode(b"bl\xe4tter/data")))
    (root / "rust").rename(root / os.fsdecode(b"r\xf6st"))
    (root / "blight").rename(root / os.fsdecode(b"r\xe4st"))
    audit = cli("data", "audit", root, "--quick", "--json")
    assert audit.status == 0 and list(json.loads(audit.out)["classes"].values()) == [12] * 4
    monkeypatch.chdir(root.parent)
    assert cli("fit", *tiny.options("data", trainer__max_epochs=1), "--output=run").status == 0
    manifest = Manifest.load(Path("run/manifest.csv"))
    assert len(manifest.classes) == 4 and all(row.path.is_file() for row in manifest)
    assert cli("test", "--model=run").status == 0
