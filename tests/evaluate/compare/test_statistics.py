import numpy as np
import pytest
from scipy import stats

from cropguard.evaluate.compare.statistics import accuracy, holm, paired_difference


def hits(*right, photos=200):
    return np.array([np.arange(photos) < count for count in right], dtype=float)


def groups(size=1, photos=200):
    return [str(index // size) for index in range(photos)]


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("right", [0, 160, 200])
@pytest.mark.parametrize("size", [1, 4])
def test_photos_of_one_leaf_that_agree_count_as_one(right, size):
    found = accuracy(hits(right), groups(size))
    wilson = stats.binomtest(right // size, 200 // size).proportion_ci(method="wilson")
    assert (found.value, found.low, found.high) == pytest.approx((right / 200, *wilson), abs=0.002)


def test_seeds_that_disagree_widen_the_interval_and_repeats_do_not_narrow_it():
    once, repeated, spread = (
        accuracy(hits(*right), groups()) for right in ([150], [150] * 3, [110, 150, 190])
    )
    assert repeated == once
    assert spread.value == once.value
    assert width(spread) > 3 * width(once)


def test_one_seed_of_independent_photos_is_mcnemar_s_test():
    ours, theirs = hits(160), hits(160)
    ours[0, :4], theirs[0, 4:16] = 0, 0
    gain, p = paired_difference(ours, theirs, groups())
    assert gain.value == pytest.approx(8 / 200)
    assert p == pytest.approx(stats.chi2.sf((12 - 4 - 1) ** 2 / 16, 1), abs=0.003)
    assert gain.low < 0 < gain.high


def test_a_gain_on_few_leaves_or_in_one_seed_is_not_significant():
    assert paired_difference(hits(172), hits(160), groups())[1] < 0.01
    assert paired_difference(hits(172), hits(160), groups(4))[1] > 0.1
    assert paired_difference(hits(196, 160, 160), hits(160, 160, 160), groups())[1] > 0.1


def test_equal_rows_do_not_differ():
    gain, p = paired_difference(hits(160), hits(160), groups())
    assert (gain.value, p) == (0, 1)


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([]) == []
