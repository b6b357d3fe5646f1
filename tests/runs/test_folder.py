import json
from contextlib import suppress
from pathlib import Path

import pytest

from cropguard.errors import CropGuardError, UsageError
from cropguard.runs.folder import open_run, read_record
from cropguard.runs.model_lookup import find_model


def interrupted(output=None, settings=None, kind="classifier"):
    with suppress(KeyboardInterrupt), open_run(kind, output, settings or {}) as run:
        (run.folder / "best.ckpt").write_text("work")
        raise KeyboardInterrupt
    return run.folder


def finished(kind="classifier", output=None):
    with open_run(kind, output, {}) as run:
        (run.folder / "best.ckpt").write_text("work")
    return run.folder


def test_two_runs_started_at_once_get_their_own_folders():
    with open_run("fit", None, {}) as first, open_run("fit", None, {}) as second:
        assert first.folder != second.folder
        assert first.folder.parent == second.folder.parent == Path("runs")


def test_a_folder_in_use_is_refused_and_untouched():
    with open_run("fit", Path("out"), {}):
        with (
            pytest.raises(CropGuardError, match="Another run"),
            open_run("fit", Path("out"), {}, resume=True),
        ):
            pass
        assert read_record(Path("out"))["finished"] is None


@pytest.mark.parametrize("resume", [False, True])
def test_a_folder_of_the_users_is_never_written_to(resume):
    Path("mine").mkdir()
    Path("mine/manifest.csv").write_text("mine")
    with pytest.raises(UsageError, match="another `output`"), open_run("fit", Path("mine"), {}, resume):
        pass
    assert [(path.name, path.read_text()) for path in Path("mine").iterdir()] == [("manifest.csv", "mine")]


def test_resume_finds_the_run_with_the_same_settings():
    wanted = interrupted(settings={"rate": 1})
    interrupted(settings={"rate": 2})
    with open_run("classifier", None, {"rate": 1}, resume=True) as run:
        assert (run.folder, run.finished) == (wanted, False)
    with open_run("classifier", None, {"rate": 1}, resume=True) as run:
        assert (run.folder, run.finished) == (wanted, True)


def test_resume_refuses_other_settings():
    folder = interrupted(Path("out"), {"rate": 1})
    with pytest.raises(UsageError, match="these settings"), open_run("classifier", folder, {"rate": 2}, True):
        pass


def test_a_run_from_a_later_release_is_refused():
    folder = finished()
    (folder / "run.json").write_text(json.dumps(read_record(folder) | {"format": 3}))
    with pytest.raises(CropGuardError, match="Upgrade"):
        read_record(folder)


def test_the_default_model_is_the_newest_finished_classifier():
    finished()
    newest = finished()
    interrupted()
    finished("augment")
    finished(output=finished("compare") / "row")
    assert find_model() == newest / "best.ckpt"


@pytest.mark.parametrize(
    "text",
    ['{"kind": "train"}', '{"kind": "classifier", "format": "v2"}', "[1]", "{", "[" * 100_000],
    ids=lambda text: text[:20],
)
def test_another_tools_run_is_passed_over(text):
    ours = finished()
    Path("runs/x").mkdir()
    Path("runs/x/run.json").write_text(text)
    assert find_model() == ours / "best.ckpt"


@pytest.mark.parametrize(("resume", "is_advised"), [(False, True), (None, False)])
def test_resuming_is_advised_only_by_a_command_that_can(resume, is_advised):
    folder = interrupted(Path("out"))
    with pytest.raises(UsageError) as refusal, open_run("classifier", folder, {}, resume):
        pass
    assert ("resume" in str(refusal.value)) == is_advised
