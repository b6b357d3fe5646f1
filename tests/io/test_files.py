from pathlib import Path

import pytest
import tiny

from cropguard.io.files import FileInUseError, atomic, unescape_cell, write_csv


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "result.txt"
    path.write_text("old")
    with pytest.raises(OSError, match="space"), atomic(path) as partial:
        partial.write_text("ne")
        raise OSError("No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result.txt", "old")]


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@x", "'@x"),
        ("-rust", "'-rust"),
        ("'=1", "''=1"),
        ("'tis", "'tis"),
        ("锈,病", "锈,病"),
    ],
)
def test_text_stays_text_in_a_spreadsheet_and_comes_back(tmp_path, text, cell):
    write_csv(tmp_path / "t.csv", ["name", "number"], [{"name": text, "number": -1}])
    assert tiny.table(tmp_path / "t.csv") == [{"name": cell, "number": "-1"}]
    assert unescape_cell(cell) == text


@pytest.mark.parametrize(("name", "start"), [("锈病", b"\xef\xbb\xbfname"), ("rust", b"name")])
def test_a_csv_has_excels_mark_where_it_needs_one(name, start):
    write_csv(Path("t.csv"), ["name"], [{"name": name}])
    assert Path("t.csv").read_bytes() == start + f"\r\n{name}\r\n".encode()


def test_a_file_that_is_held_open_is_waited_for_and_then_named(monkeypatch):
    def replace(self, target):
        if next(is_held, True):
            raise PermissionError(13, "Access is denied")
        self.rename(target)

    is_held = iter([True, False])
    monkeypatch.setattr(Path, "replace", replace)
    write_csv(Path("t.csv"), ["first"], [])
    with pytest.raises(FileInUseError, match=r"t\.csv is open in another program"):
        write_csv(Path("t.csv"), ["second"], [])
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("t.csv", "first\n")]
