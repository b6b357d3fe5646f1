import numpy as np
import pytest

from cropguard.data.photo.reading import Mask
from cropguard.segment.scoring import concordance, count_overlap, score_counts
from cropguard.segment.severity import area_matters, measure, summarise


def test_severity_is_the_share_of_the_whole_leaf():
    found = measure(np.array([[0, 2, 1, 1, 2], [0, 1, 2, 1, 1], [0, 0, 1, 1, 0]], np.uint8))
    assert (found.severity, found.lesions, found.lesion_areas) == (30, 2, (2, 1))


def test_no_leaf_is_not_a_healthy_leaf():
    assert measure(np.zeros((4, 4), np.uint8)).severity is None
    assert measure(np.ones((4, 4), np.uint8)).severity == 0


def test_summary_leaves_out_photos_with_no_leaf():
    expected = {"photos": 5, "measured": 4, "diseased": 2, "incidence": 50, "mean_severity": 4}
    assert summarise([0, 0.2, 5.8, 10, None]) == expected
    assert summarise([None])["incidence"] is None


def test_area_means_nothing_for_systemic_diseases():
    systemic = [
        "Bacterial_Wilt",
        "Tomato leaf yellow virus",
        "Orange___Haunglongbing_(Citrus_greening)",
        "cassava_CMD",
    ]
    local = ["Downy_Mildew", "Tomato___Early_blight", "wheat yellow rust", "healthy", "1"]
    assert [label for label in systemic + local if area_matters(label)] == local


def test_concordance_punishes_a_constant_offset():
    assert concordance(np.array([[1.0, 2], [2, 3], [3, 4]])) == pytest.approx(4 / 7)


def test_scores_pool_pixels_and_skip_what_masks_cannot_check():
    found = np.array([[2, 2, 1, 1, 0]], np.uint8)
    whole = count_overlap(found, Mask(np.array([[2, 1, 1, 1, 1]], np.uint8), True))
    lesions_only = count_overlap(found, Mask(np.array([[2, 2, 2, 0, 0]], np.uint8), False))
    values = {name: figure.value for name, figure in score_counts([whole, lesions_only]).figures.items()}
    expected = {
        "lesion_iou": 3 / 5,
        "leaf_iou": 4 / 5,
        "severity_error": 30,
        "severity_bias": 30,
        "concordance": 0,
    }
    assert values == pytest.approx(expected)
    assert list(score_counts([lesions_only]).figures) == ["lesion_iou"]


def test_the_interval_is_that_of_a_mean_over_photos():
    bias = score_counts([[found, 0, 0, 100, 100, 100, 1] for found in [0, 20] * 50]).figures["severity_bias"]
    assert (bias.value, bias.low, bias.high) == pytest.approx((10, 10 - 1.96, 10 + 1.96), abs=0.25)
