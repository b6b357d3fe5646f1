from pathlib import Path

import numpy as np
import pytest

from cropguard.data.similar.shooting_order import FAR, believable, places_by_name, places_by_time

UUIDS = ["f62f0ef8-5460-4f5c-8935-62a204d3fc08", "00075aa8-d81a-4184-8541-b692b78d398a"]


@pytest.mark.parametrize(
    ("names", "places"),
    [
        (["IMG_10", "IMG_9", "img_11", "IMG_15"], [1, 0, 2, 6]),
        (["a_1", "a_2", "b_3"], [0, 1, 1 + FAR]),
        (["leaf12a", "leaf12b", "leaf13a"], [0, 1, 2]),
        (["frame_30", "frame_60", "frame_90"], [0, 1, 2]),
        ([f"{UUIDS[0]}___HL 7", f"{UUIDS[1]}___HL 8"], [0, 1]),
        ([f"7_jpg.rf.{'f1' * 16}", f"8_jpg.rf.{'0a' * 16}"], [0, 1]),
        (UUIDS, [0, FAR]),
        (["train/1", "test/2", "train/3"], [0, 1, 2]),
        (["day1/1", "day1/2", "day2/1", "day2/2"], [0, 1, 1 + FAR, 2 + FAR]),
        (["1", "2", "3", "9" * 200], [0, 1, 2, 2 + FAR]),
    ],
)
def test_names_give_the_shooting_order(names, places):
    assert places_by_name([Path(f"{name}.jpg") for name in names]).tolist() == places


def test_times_give_the_shooting_order_and_a_pause_parts_photos():
    places = places_by_time(np.array([5, 0, np.nan, 9000, 5]), by_name=np.arange(5.0))
    assert places.tolist() == [1, 0, 2 + 2 * FAR, 2 + FAR, 2]


def test_an_unset_clock_orders_nothing():
    np.testing.assert_equal(believable(np.array([0.0] * 20 + [7, 7])), [np.nan] * 20 + [7, 7])
