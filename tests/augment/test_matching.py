import cv2
import numpy as np
import pytest

from cropguard.augment.matching import laid_on, recoloured

SOIL, BROWN = (90, 80, 70), (140, 90, 40)


def leaf_photo(shape, centre, radii, angle, green):
    leaf = cv2.ellipse(np.zeros(shape, np.uint8), centre, radii, angle, 0, 360, 255, -1)
    photo = np.where(leaf[..., None], green, SOIL).astype(np.uint8)
    return cv2.circle(photo, centre, 6, BROWN, -1), leaf


def test_a_guide_of_another_shape_covers_the_source_and_keeps_its_lesion():
    _, source = leaf_photo((120, 200), (140, 60), (50, 25), 20, (60, 140, 50))
    photo, leaf = laid_on(source, *leaf_photo((160, 160), (50, 90), (45, 30), 100, (60, 140, 50)))
    assert (leaf[source > 0] == 255).all()
    assert tuple(photo[60, 140]) == BROWN


@pytest.mark.parametrize("side", [60, 960])
def test_a_guide_of_another_size_is_fitted_whole(side):
    _, source = leaf_photo((240, 240), (120, 120), (80, 80), 0, (60, 140, 50))
    _, leaf = laid_on(source, *leaf_photo((side, side), (side // 2,) * 2, (side // 3,) * 2, 0, (60, 140, 50)))
    assert leaf.sum() / source.sum() == pytest.approx(1.15**2, abs=0.05)


def test_only_the_leaf_takes_the_guides_green():
    photo, leaf = leaf_photo((120, 120), (60, 60), (50, 25), 0, (60, 140, 50))
    result = recoloured(photo, leaf, *leaf_photo((90, 90), (45, 45), (30, 20), 0, (100, 160, 40)))
    assert np.abs(result[60, 90].astype(int) - (100, 160, 40)).max() <= 1
    assert (result[leaf == 0] == SOIL).all()
