import pytest

from cropguard.augment.domains import wanted_counts
from cropguard.data.labels.routes import choose_routes, hosting_routes
from cropguard.errors import UsageError

CLASSES = ["Apple___healthy", "Apple___scab", "Corn___blight", "Corn___rust", "Orange___greening"]


def test_healthy_to_diseased_or_else_from_the_others_and_never_across_crops():
    assert choose_routes(CLASSES) == [
        ("Apple___healthy", "Apple___scab"),
        ("Corn___rust", "Corn___blight"),
        ("Corn___blight", "Corn___rust"),
    ]


def test_a_crop_named_in_one_disease_is_everyones():
    assert choose_routes(["Cucumber mosaic", "healthy"]) == [("healthy", "Cucumber mosaic")]


@pytest.mark.parametrize("routes_of", [choose_routes, hosting_routes])
@pytest.mark.parametrize(
    "routes",
    [
        [("Fig healthy", "Fig rust"), ("Pear healthy", "Pear scab")],
        [("Apple healthy", "Apple scab"), ("healthy_fig_leaf", "fig_leaf_rust")],
        [("Sweet gum healthy", "Sweet gum spot"), ("Sweet potato healthy", "Sweet potato scab")],
        [("Field healthy", "Apple scab")],
        [("healthy", "Fig rust"), ("healthy", "Leaf spot")],
    ],
)
def test_an_unfamiliar_crop_is_known_by_its_healthy_class(routes_of, routes):
    assert routes_of(sorted(set().union(*routes))) == routes


def test_the_user_chooses():
    assert choose_routes(["a", "b", "healthy"], sources=["A"]) == [("a", "b")]
    assert choose_routes(["0", "1", "2"], sources=["0"]) == [("0", "1"), ("0", "2")]
    assert choose_routes(CLASSES, targets=["Apple___healthy"]) == [("Apple___scab", "Apple___healthy")]


@pytest.mark.parametrize(
    ("classes", "choice", "message"),
    [
        (CLASSES, {"sources": ["Apple___healthy"], "targets": ["Corn___rust"]}, "same crop"),
        (CLASSES, {"targets": ["Pear"]}, "no class called Pear"),
        (["0", "1", "2"], {}, "Name the healthy class"),
        (["Apple___healthy", "Corn___rust"], {}, "nothing to translate"),
    ],
)
def test_impossible_domains(classes, choice, message):
    with pytest.raises(UsageError, match=message):
        choose_routes(classes, **choice)


def test_a_class_that_may_be_the_healthy_one_is_never_a_target():
    assert choose_routes(["control", "rust"]) == [("control", "rust")]


def test_without_a_healthy_class_lesions_stay_in_their_own():
    assert hosting_routes(CLASSES[:4]) == [
        ("Apple___healthy", "Apple___scab"),
        ("Corn___blight", "Corn___blight"),
        ("Corn___rust", "Corn___rust"),
    ]
    assert hosting_routes(["0", "1"]) == [("0", "0"), ("1", "1")]
    assert hosting_routes(["0", "1"], sources=["0"]) == [("0", "1")]


def test_counts():
    photos, routes = dict(zip(CLASSES, [10, 300, 7, 9, 999], strict=True)), choose_routes(CLASSES)
    assert wanted_counts(routes, photos, None, False) == {
        "Apple___scab": 200,
        "Corn___blight": 7,
        "Corn___rust": 9,
    }
    assert set(wanted_counts(routes, photos, 6000, False).values()) == {6000}
    assert wanted_counts(routes, photos, None, True) == {"Apple___healthy": 290, "Corn___blight": 2}


def test_lesion_cutouts_are_translated_between_diseases():
    routes = choose_routes(["blight", "healthy", "rust"], of_lesions=True)
    assert routes == [("rust", "blight"), ("blight", "rust")]
