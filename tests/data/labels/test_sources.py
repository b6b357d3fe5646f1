import json
import shutil

import pytest
import tiny

from cropguard.data.labels.sources import Confounds, confounds
from cropguard.nn.refusals import NEVER
from cropguard.runs.checkpoints import load_classifier
from cropguard.runs.model_lookup import find_model

LAB = [("lab", "healthy"), ("lab", "rust")]


@pytest.mark.parametrize(
    ("photos", "one_source", "gives_away"),
    [
        (LAB, {}, {}),
        ([*LAB, ("farm", "healthy"), ("farm", "rust")], {}, {}),
        ([*LAB, ("farm", "healthy")], {"rust": "lab"}, {"healthy": "farm"}),
        ([*LAB, ("web", "rust")], {"healthy": "lab"}, {}),
        ([*LAB, ("web", "scab")], {"healthy": "lab", "rust": "lab", "scab": "web"}, {"scab": "web"}),
        ([("a", "Bean rust"), ("a", "Bean healthy"), ("b", "Rice blast"), ("b", "Rice healthy")], {}, {}),
        (
            [("web", "Bean rust"), ("web", "Rice blast"), ("farm", "healthy")],
            {"healthy": "farm"},
            {"healthy": "farm"},
        ),
    ],
)
def test_confounds(photos, one_source, gives_away):
    assert confounds(photos) == Confounds(one_source, gives_away)


def test_the_audit_and_fit_name_a_source_of_one_class_and_the_model_never_says_ok(cli, sample, monkeypatch):
    shutil.copytree(sample, "lab", ignore=shutil.ignore_patterns("healthy", "masks"))
    shutil.copytree(sample / "healthy", "farm/healthy")
    found = json.loads(cli("data", "audit", "lab", "--data.also", "farm", "--quick", "--json").out)
    assert list(found["sources"]["gives_away"]) == ["healthy"]
    monkeypatch.setattr("cropguard.tasks.classifier.thresholds.least_confidence", lambda *_: 0.5)
    outcome = cli("fit", *tiny.options("lab", data__also="farm", data__val=0.3))
    assert "farm holds only healthy" in outcome.err and "cropguard augment" in outcome.err
    refusals = load_classifier(find_model())[0].refusals
    assert refusals.photos > 0 and refusals.unsure_below == NEVER
