import json

import pytest
import tiny


@pytest.mark.parametrize(("command", "split"), [("validate", "val"), ("test", "test")])
def test_a_run_is_scored_on_its_own_split_however_it_is_named(cli, trained, sample, command, split):
    own = {row["path"]: row["group"] for row in tiny.table(trained / "manifest.csv") if row["split"] == split}
    ways = {
        "config": ("--config", trained / "config.yaml"),
        "root": ("--model", trained, "--data.root", sample),
    }
    for name, options in ways.items():
        scores = json.loads(cli(command, *options, "--json", "--output", name).out)
        assert sorted(scores["groups"]) == sorted(own.values())
