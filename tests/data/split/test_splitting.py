import random
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cropguard.data.labels.entry import Entry
from cropguard.data.manifest import Manifest
from cropguard.data.similar.search import Survey
from cropguard.data.split.grouping import group_entries
from cropguard.data.split.splitting import split_groups
from cropguard.errors import UsageError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
pure = st.tuples(st.sampled_from("abcd"), st.integers(1, 30)).map(lambda pair: pair[0] * pair[1])
layouts = st.lists(pure | st.text("abcd", min_size=1, max_size=8), min_size=1, max_size=40)
shares = st.sampled_from([0, 0.1, 0.15, 0.3])


def groups_of(layout, root="/data", given=None):
    """A group for each string, with a photo for each of its letters, which is its label."""
    return [
        [
            Entry(Path(root, label, f"{g}-{n}.jpg"), label, given and given[g])
            for n, label in enumerate(labels)
        ]
        for g, labels in enumerate(layout)
    ]


def split(groups, **options):
    return Manifest(split_groups(groups, **{"val": 0.15, "test": 0.15, "seed": 0, "in_runs": True} | options))


@seeded
@given(layouts, shares, shares, st.integers(0, 9))
def test_groups_stay_whole_and_every_class_is_trained(layout, val, test, seed):
    groups = groups_of(layout)
    manifest = split(groups, val=val, test=test, seed=seed)
    where = {row.path: row.split for row in manifest}
    assert len(manifest) == len(where) == sum(map(len, layout))
    assert all(len({where[entry.path] for entry in group}) == 1 for group in groups)
    assert {row.label for row in manifest.select("train")} == set("".join(layout))
    assert (val or not manifest.select("val")) and (test or not manifest.select("test"))


@seeded
@given(layouts, st.integers(0, 9))
def test_neither_place_nor_order_changes_the_split(layout, seed):
    moved = [group[::-1] for group in groups_of(layout, "/other/place")]
    random.Random(seed).shuffle(moved)
    one, other = (
        [(r.path.name, r.group, r.split) for r in split(g, seed=seed)] for g in (groups_of(layout), moved)
    )
    assert one == other


@seeded
@given(st.lists(st.integers(10, 90), min_size=2, max_size=4), shares, shares)
def test_single_photos_get_their_share_to_within_one(sizes, val, test):
    layout = [label for label, size in zip("abcd", sizes, strict=False) for _ in range(size)]
    counts = Counter((row.label, row.split) for row in split(groups_of(layout), val=val, test=test))
    for label, size in Counter(layout).items():
        assert abs(counts[label, "val"] - val * size) <= 1 and abs(counts[label, "test"] - test * size) <= 1


@seeded
@given(st.lists(st.tuples(pure, st.sampled_from([None, "train", "val", "test"])), min_size=1, max_size=30))
def test_the_users_own_sets_stay_exactly(placed):
    groups = groups_of([labels for labels, _ in placed], given=[where for _, where in placed])
    manifest = split(groups)
    for name in ("val", "test"):
        if own := {entry.path for group in groups for entry in group if entry.split == name}:
            assert {row.path for row in manifest.select(name)} == own


@settings(seeded, max_examples=25)
@given(st.lists(pure, max_size=20), st.integers(2, 5), st.booleans())
def test_folds_hold_each_photo_out_once(layout, folds, own_test):
    layout = [*layout, *"aabbccdd"]
    groups = groups_of([*layout, "a"], given=["train"] * len(layout) + ["test"])[: None if own_test else -1]
    held = Counter()
    for fold in range(folds):
        manifest = split(groups, folds=folds, fold=fold)
        held.update(row.path for row in manifest.select("val" if own_test else "test"))
        assert {row.label for row in manifest.select("train")} == set("abcd")
        assert len(manifest.select("test")) == 1 or not own_test
    assert len(held) == held.total() == sum(map(len, layout))


@pytest.mark.parametrize("seed", range(5))
def test_large_groups_still_get_near_exact_shares(seed):
    rng = random.Random(seed)
    layout = [label * rng.randint(5, 80) for label in "abc" for _ in range(20)]
    counts = Counter((row.label, row.split) for row in split(groups_of(layout), seed=seed))
    for label, size in Counter("".join(layout)).items():
        assert all(counts[label, name] / size == pytest.approx(0.15, abs=0.01) for name in ("val", "test"))


def test_runs_keep_neighbouring_shots_together():
    def leaking(in_runs):
        leaves = {}
        for row in split(groups_of("a" * 400), in_runs=in_runs):
            leaves.setdefault(int(row.path.stem[:-2]) // 4, []).append(row.split)
        return sum(shots.count("test") for shots in leaves.values() if "train" in shots)

    assert leaking(in_runs=True) <= 12 and leaking(in_runs=False) >= 50  # of 60 test photos


def test_the_seed_changes_the_split():
    assert split(groups_of("ab" * 30), seed=0).rows != split(groups_of("ab" * 30), seed=1).rows


def test_a_tiny_class_stays_in_train_and_is_named(caplog):
    manifest = split(groups_of([*"a" * 20, "zzzz", "z"]))
    assert {row.split for row in manifest if row.label == "z"} == {"train"}
    assert "stay in train: z." in caplog.text
    with pytest.raises(UsageError, match="5 folds need 5 groups"):
        split(groups_of("aabb"), folds=5)


def grouped(specs, copies=(), bursts=(), grouping="all"):
    entries = [Entry(Path(f"/a/{n}"), "a", where, leaf) for n, (where, leaf) in enumerate(specs)]
    groups = group_entries(entries, Survey({}, list(copies), list(bursts)), grouping)
    return [[int(entry.path.name) for entry in group] for group in groups]


@pytest.mark.parametrize(
    ("grouping", "expected"),
    [
        ("all", [[0, 1, 2], [3], [4, 5]]),  # the guesses 1-2 and 2-3 would chain leaves x and y
        ("known", [[0, 1], [2], [3], [4, 5]]),
        ("copies", [[0], [1], [2], [3], [4, 5]]),
        ("none", [[0], [1], [2], [3], [4], [5]]),
    ],
)
def test_each_grouping_uses_its_evidence(grouping, expected):
    specs = [(None, leaf) for leaf in ("x", "x", None, "y", None, None)]
    assert grouped(specs, [(4, 5)], [(1, 2), (2, 3)], grouping) == expected


def test_only_certain_leaks_leave_training(caplog):
    specs = [("test", "x"), ("train", None), ("train", "x"), ("train", None), ("val", None), ("val", None)]
    assert grouped(specs, copies=[(0, 1), (0, 4)], bursts=[(0, 3)]) == [[0], [3], [5]]
    for told in (
        "1 training photo found to duplicate",
        "1 validation photo",
        "share a leaf",
        "1 photo that may",
    ):
        assert told in caplog.text
