import pytest
import tiny

from cropguard.io.files import atomic, unescape_cell, write_csv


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
