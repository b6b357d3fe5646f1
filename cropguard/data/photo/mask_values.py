"""What the values in masks mean by custom, where no label file or option says."""

from collections.abc import Collection

from cropguard.data.photo.mask_pixels import BLACK, NEAR, WHITE, Value, distance

BACKGROUND, LEAF, LESION = 0, 1, 2
LABELME_COLOURS = {Value(1, (128, 0, 0)), Value(2, (0, 128, 0))}

Meaning = dict[Value, int]


def customary(masks: Collection[Collection[Value]]) -> Meaning:
    """One meaning for all these masks, each given by its values. What custom leaves open is absent."""
    values = {value for mask in masks for value in mask}
    numbered = _numbered(
        {value for value in values if value.number is not None and not value.is_grey}, values
    )
    meaning = {value: value.number for value in numbered if value.number in (BACKGROUND, LEAF, LESION)}
    painted = {value for value in values - numbered if not value.is_grey}
    beside_paint = [mask for mask in masks if painted.intersection(mask)]
    meaning |= _by_colour(beside_paint, numbered)
    others = [mask for mask in masks if not painted.intersection(mask)]
    for value, label in _by_level(others, numbered).items():
        if meaning.setdefault(value, label) != label:  # white is the ground of some, and lesion in others
            del meaning[value]
    return {value: label for value, label in meaning.items() if label is not None}


def _numbered(entries: set[Value], values: set[Value]) -> set[Value]:
    """The palette entries whose places are the labels. An image editor orders its palette as it likes."""
    numbers = [value.number for value in entries]
    if LESION not in numbers or len(set(numbers)) < len(numbers):
        return set()
    names_its_parts = any(map(_is_green, entries)) and any(_is_black(it) or _is_white(it) for it in values)
    black_is_moved = any(value.number and value.colour == BLACK for value in values)
    is_labelme = {value for value in entries if value.number in (LEAF, LESION)} <= LABELME_COLOURS
    return entries if is_labelme or not (names_its_parts or black_is_moved) else set()


def _by_level(masks: list[Collection[Value]], numbered: set[Value]) -> Meaning:
    """0, 1 and 2, or black, one grey and white."""
    levels = [{it.number if it in numbered else it.colour[0] for it in mask} for mask in masks]
    labels: dict[int | None, int] = {0: BACKGROUND, 1: LEAF, 2: LESION, 255: LESION}
    middle = {level for mask in levels for level in mask} - labels.keys()
    if len(middle) == 1 and any(middle <= mask and mask & {127, 128, 255} for mask in levels):
        labels[middle.pop()] = LEAF
    if any(255 in mask and mask & {LEAF, LESION} for mask in levels):  # tools write 255 for "ignore"
        del labels[255]
    greys = {value for mask in masks for value in mask} - numbered
    return {value: labels[value.colour[0]] for value in greys if value.colour[0] in labels}


def _by_colour(masks: list[Collection[Value]], numbered: set[Value]) -> Meaning:
    """Black is background (white, if some mask has no black), green is leaf, and the rest is lesion."""
    values = {value for mask in masks for value in mask} - numbered
    ground = set(filter(_is_black, values))
    if any(any(map(_is_white, mask)) and not ground.intersection(mask) for mask in masks):
        if ground:
            return {}
        ground = set(filter(_is_white, values))
    greens = set(filter(_is_green, values - ground))
    rest = values - ground - greens
    meaning = dict.fromkeys(ground, BACKGROUND)
    if all(len(greens.intersection(mask)) < 2 for mask in masks):
        meaning |= dict.fromkeys(greens, LEAF)
    if greens or all(distance(one.colour, other.colour) < NEAR for one in rest for other in rest):
        meaning |= dict.fromkeys(rest, LESION)
    return meaning


def _is_black(value: Value) -> bool:
    return distance(value.colour, BLACK) < NEAR


def _is_white(value: Value) -> bool:
    return distance(value.colour, WHITE) < NEAR


def _is_green(value: Value) -> bool:
    red, green, blue = value.colour
    return green - 24 > max(red, blue)
