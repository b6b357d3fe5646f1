import numpy as np
import pytest

from cropguard.data.similar import neighbours
from cropguard.data.similar.linking import Groups, average_linkage

TRIANGLES = [(a + base, b + base, 0.9) for base in (0, 3) for a, b in [(0, 1), (1, 2), (0, 2)]]


def linked(links, largest=6):
    return Groups(6, average_linkage(6, links, threshold=0.2, largest=largest)).names().tolist()


def test_one_stray_link_does_not_chain_two_groups():
    assert linked([*TRIANGLES, (2, 3, 0.8)]) == [0, 0, 0, 3, 3, 3]


def test_several_links_join_them_unless_the_group_would_be_too_large():
    links = [*TRIANGLES, (2, 3, 0.8), (1, 4, 0.8), (0, 5, 0.8)]
    assert linked(links) == [0] * 6
    assert linked(links, largest=5) == [0, 0, 0, 3, 3, 3]


@pytest.mark.parametrize("earlier", [False, True])
def test_blocked_search_equals_brute_force(monkeypatch, earlier):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", 1)
    vectors = np.random.default_rng(0).normal(size=(150, 5)).astype(np.float32)
    for index, found in enumerate(neighbours.nearest(vectors, 3, earlier=earlier).tolist()):
        ranked = np.linalg.norm(vectors - vectors[index], axis=1).argsort()[1:].tolist()
        assert found == [*(other for other in ranked if other < index or not earlier), -1, -1, -1][:3]
