"""What a class's name says: its crop, whether it is healthy, and which known class it is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

# Each crop's usual English name, with the other words that name it.
_CROPS = {
    "apple": "苹果",
    "banana": "香蕉",
    "bean": "beans",
    "blackgram": "urad 黑吉豆",
    "blueberry": "蓝莓",
    "cassava": "木薯",
    "cherry": "樱桃",
    "coffee": "咖啡",
    "cotton": "棉花",
    "cucumber": "黄瓜",
    "grape": "grapes grapevine 葡萄",
    "groundnut": "peanut 花生",
    "maize": "corn 玉米",
    "mango": "芒果",
    "orange": "citrus 柑橘 柑桔",
    "peach": "桃",
    "pepper": "chili chilli 辣椒 甜椒",
    "potato": "马铃薯 土豆",
    "raspberry": "树莓",
    "rice": "paddy 水稻",
    "soybean": "soyabean soya soy 大豆",
    "squash": "南瓜",
    "strawberry": "草莓",
    "sugarcane": "甘蔗",
    "tea": "茶",
    "tomato": "番茄 西红柿",
    "wheat": "小麦",
}
_CROP_OF_WORD = {word: crop for crop, others in _CROPS.items() for word in (crop, *others.split())}
_WORD = re.compile("|".join(word for word in _CROP_OF_WORD if not word.isascii()) + r"|[a-z]+|[^\W_]")
_HEALTHY = {"healthy", "health", "fresh", "normal", "sano", "sana", "sain", "saine", "saudavel", "gesund"}
_NEGATIONS = {"not", "non", "no", "un"}
_LEAF = {"leaf", "leaves"}
_AILMENT = re.compile(
    r"\b(rots?|rusts?|scab|smut|blast|curl|wilt|mites?|mou?ld|sick|unhealthy|diseased|infected)\b|spots?\b"
    r"|blight|mildew|mosaic|virus|bacteri|anthracnose|canker|scorch|blotch|septoria|cercospora|deficien|病"
)


def crop_of(label: str) -> str | None:
    """The crop that the name starts with, in lower case: `Corn_(maize)___healthy` gives `maize`."""
    words = [word for word in _words(label) if word not in _HEALTHY | {"bell"} and not word.isdigit()]
    if words[:2] == ["orange", "rust"]:  # a disease of coffee and sugarcane
        return None
    if words and words[0] in _CROP_OF_WORD:
        return _CROP_OF_WORD[words[0]]
    crop, separator, _ = label.partition("___")
    return crop.replace("_", " ").strip().casefold() or None if separator else None


def crops_named_by_health(labels: Collection[str]) -> dict[str, str]:
    """For crops that `crop_of` does not know: `Fig healthy` shows that `Fig rust` starts with its crop."""
    words = {
        label: [word for word in _words(label) if word not in _HEALTHY | _LEAF and not word.isdigit()]
        for label in labels
        if not crop_of(label)
    }
    crops: dict[str, str] = {}
    for start in sorted(words[label] for label in words if is_healthy(label) and words[label]):
        alike = [label for label in words if words[label][: len(start)] == start]
        if not all(map(is_healthy, alike)):  # or it may name a place, as in `Field healthy`
            crops |= dict.fromkeys(alike, " ".join(start))
    return crops


def is_healthy(label: str) -> bool:
    if re.search("健康|正常|无病", label):
        return not re.search("[不非亚](健康|正常)", label)
    words = _words(label)
    if _HEALTHY & set(words):
        return not _NEGATIONS & set(words)
    if re.search(r"\b(no diseases?|(non|not) diseased|disease free|uninfected)\b", " ".join(words)):
        return True
    # PlantDoc names a healthy class by its crop alone: `Bell_pepper leaf`.
    rest = [word for word in words if word != "bell"]
    return len(rest) == 2 and rest[0] in _CROP_OF_WORD and rest[1] in _LEAF


def is_crop(name: str) -> bool:
    """Whether the name is a crop's, and says nothing more: `Corn (maize)`, `Tomato leaves`."""
    words = set(_words(name)) - _LEAF - {"bell"}
    return bool(words) and words <= _CROP_OF_WORD.keys()


def is_condition(name: str) -> bool:
    """Whether the name plainly says how a leaf is. Many classes' names do not."""
    return not is_crop(name) and (is_healthy(name) or bool(_AILMENT.search(" ".join(_words(name)))))


def name_key(name: str) -> str:
    """The name without case, spacing or punctuation. Grades stay apart: `1.1` and `11`, `R+` and `R-`."""
    text = unicodedata.normalize("NFKC", name).casefold()
    text = re.sub(r"(?<=\d)[\W_]+(?=\d)", "\0", text)
    text = re.sub(r"^-(?=\d)|-$", "\0", text)
    kept = ("L", "M", "N", "Cs")  # the last are a folder name's bytes that are not UTF-8
    return "".join(c for c in text if c in "\0+<>≤≥" or unicodedata.category(c).startswith(kept)) or name


def match_classes(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known class that each name means. A name that means none of them, or several, is absent."""
    spellings: dict[str, set[str]] = defaultdict(set)
    for name in known:
        spellings[name_key(name)].add(name)
    matches = {}
    for name in names:
        candidates = spellings[name_key(name)]
        if name in candidates or len(candidates) == 1:
            matches[name] = name if name in candidates else min(candidates)
    return matches


def _words(label: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    letters = unicodedata.normalize("NFKD", spaced.casefold())
    return _WORD.findall("".join(c for c in letters if not unicodedata.combining(c)))
