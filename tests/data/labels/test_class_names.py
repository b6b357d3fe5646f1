import pytest

from cropguard.data.labels.class_names import crop_of, is_healthy, match_classes
from cropguard.data.labels.presets import preset_classes
from cropguard.errors import UsageError


@pytest.mark.parametrize(
    ("label", "crop", "healthy"),
    [
        ("Corn_(maize)___healthy", "maize", True),
        ("Pepper,_bell___Bacterial_spot", "pepper", False),
        ("Okra___wilt", "okra", False),
        ("Bell_pepper leaf", "pepper", True),
        ("Bell_pepper leaf spot", "pepper", False),
        ("Soyabean leaf", "soybean", True),
        ("TomatoHealthy", "tomato", True),
        ("Fresh_Leaf", None, True),
        ("Cedar_apple_rust", None, False),
        ("unhealthy", None, False),
        ("not healthy", None, False),
        ("no_disease", None, True),
        ("黄瓜健康叶", "cucumber", True),
        ("不健康", None, False),
        ("10", None, False),
    ],
)
def test_what_a_name_says(label, crop, healthy):
    assert (crop_of(label), is_healthy(label)) == (crop, healthy)


def test_classes_match_by_name_alone():
    known = ["Tomato___Late_blight", "11", "R+", "锈病", "a b", "A_B"]
    names = ["tomato late-blight", "1.1", "R-", "锈病 ", "ab", "A_B", "scab"]
    assert match_classes(names, known) == {"tomato late-blight": known[0], "锈病 ": "锈病", "A_B": "A_B"}


def test_presets_choose_crops():
    labels = ["Tomato___healthy", "Corn_(maize)___Common_rust_", "Potato___healthy", "Apple___healthy"]
    kept = {"plantvillage": labels, "plantvillage-17": labels[:3], "corn": labels[1:2], "Apple": labels[3:]}
    for preset, expected in kept.items():
        assert preset_classes(preset, labels) == set(expected)
    assert preset_classes("cucumber", ["Anthracnose", "Fresh_Leaf"]) == {"Anthracnose", "Fresh_Leaf"}
    for preset, cause in (("cucumber", "needs classes of cucumber"), ("tomatoe", "no preset tomatoe")):
        with pytest.raises(UsageError, match=cause):
            preset_classes(preset, labels)
