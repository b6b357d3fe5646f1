"""Settling what the values mean, once for each set of masks."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

import numpy as np

from cropguard.data.labels.class_names import name_key
from cropguard.data.photo.mask_pixels import BLACK, Value
from cropguard.data.photo.mask_values import BACKGROUND, LABELME_COLOURS, LEAF, LESION, customary
from cropguard.data.photo.reading import PhotoError, read_mask, values_in
from cropguard.data.split.mask_files import Pair
from cropguard.data.split.mask_labels import OPTION, PARTS, name_of, parse_values, part_named, read_labels
from cropguard.errors import UsageError
from cropguard.progress import parallel_map
from cropguard.wording import counted, option, some

log = logging.getLogger(__name__)

Mark = Value | str  # a pixel's value, or the name of a shape
_LOOKED_AT = 24  # masks, to check a customary meaning
_MOST_OF_OUTLINE = 0.8


def settle(pairs: Sequence[Pair], mask_values: str | None) -> list[Pair]:
    """The pairs, each with the meaning of its mask. Where a set's is unclear, it raises."""
    told = parse_values(mask_values)
    groups: dict[object, dict[Pair, set[Mark]]] = defaultdict(dict)
    for pair, marks in zip(pairs, parallel_map(_marks, pairs, "Reading masks"), strict=True):
        if marks is not None:
            groups[pair.dataset, pair.label_file, pair.drawing is None][pair] = marks
    sets = [_MaskSet(masks) for masks in groups.values()]
    if told and sets and not any(it.given(told) for it in sets):
        sets[0].stop(f"{option(OPTION)} names none of their values")
    settled = {}
    for masks in sets:
        meaning = masks.meaning(told, is_alone=len(sets) == 1)
        for pair, marks in masks.marks.items():
            settled[pair] = replace(pair, meaning={mark: meaning[mark] for mark in _in_order(marks)})
        # Where leaves are outlined, a photo with nothing drawn is not healthy: nobody got to it.
        if LEAF in meaning.values() and (blank := [it for it, marks in masks.marks.items() if not marks]):
            log.warning("Left out, since nothing is drawn on them: %s", some(it.photo for it in blank))
            settled |= {pair: replace(pair, mask=None) for pair in blank}
    return [new for pair in pairs if (new := settled.get(pair, pair)).mask or new.leaf]


def _marks(pair: Pair) -> set[Mark] | None:
    if pair.drawing:
        return {shape.name for shape in pair.drawing.shapes}
    with suppress(PhotoError):  # `readable` reports it
        return {*values_in(pair.mask)} if pair.mask else None
    return None


def _in_order(marks: Iterable[Mark]) -> list[Mark]:
    return sorted(marks, key=lambda mark: (len(str(mark)), repr(mark)))


class _MaskSet:
    def __init__(self, marks: dict[Pair, set[Mark]]) -> None:
        self.marks, self.first = marks, next(iter(marks))
        self.all = _in_order({mark for own in marks.values() for mark in own})
        self.values = [mark for mark in self.all if isinstance(mark, Value)]
        self.file = self.first.label_file
        listed = read_labels(self.file) if self.file else []
        self.names = {it: it if isinstance(it, str) else name_of(it, listed) for it in self.all}
        self.has_colours = any(it.colour for it in listed)
        # Palettes that an editor has ordered file by file: their numbers mean nothing.
        entries = [value.number for value in self.values if value.number is not None and not value.is_grey]
        moved = any(value.number and value.colour == BLACK for value in self.values)
        self.is_shuffled = len(set(entries)) < len(entries) or (moved and bool(entries))

    def spelt(self, mark: Mark) -> str:
        return str(Value(None, mark.colour) if isinstance(mark, Value) and self.is_shuffled else mark)

    def given(self, told: dict[str, int]) -> dict[Mark, int]:
        """What the option says of this set's values, by name, by number or by colour."""
        given = {}
        for mark, name in self.names.items():
            colour = str(Value(None, mark.colour)) if isinstance(mark, Value) else None
            for key in map(name_key, filter(None, (name, self.spelt(mark), colour))):
                if key in told:
                    given[mark] = told[key]
        return given

    def meaning(self, told: dict[str, int], is_alone: bool) -> dict[Mark, int]:
        given, meaning = self.given(told), dict[Mark, int]()
        is_named = self.file or self.first.drawing
        if is_named or given:
            meaning |= {it: BACKGROUND for it in self.values if it.colour == BLACK and not self.names[it]}
            if self.has_colours or not self.is_shuffled:
                parts = {mark: part_named(name) for mark, name in self.names.items() if name}
                meaning |= {mark: part for mark, part in parts.items() if part is not None}
            by_value = {it: part for it, part in given.items() if name_key(self.names[it] or "") not in told}
            if self.file and not is_alone and any(meaning.get(it, to) != to for it, to in by_value.items()):
                self.stop(f"{option(OPTION)}, which holds for every set, contradicts {self.file}")
            meaning |= given
        else:
            masks = {frozenset(it for it in own if isinstance(it, Value)) for own in self.marks.values()}
            meaning.update(customary(masks).items())
        if unknown := [mark for mark in self.all if mark not in meaning]:
            example = next(pair.mask for pair, own in self.marks.items() if unknown[0] in own)
            self.stop(f"nothing plainly says what {self.shown(unknown)} means, as in {example}", meaning)
        if not is_named and not given and (doubt := self.doubt(meaning)):
            self.stop(doubt)
        sources = [str(self.file or "the shapes' names")] * bool(is_named) + [option(OPTION)] * bool(given)
        self.state(meaning, " and ".join(sources) or "custom")
        return meaning

    def doubt(self, meaning: dict[Mark, int]) -> str | None:
        """Why the customary meaning may be wrong here."""
        parts = {pair: {meaning[mark] for mark in own} for pair, own in self.marks.items()}
        both = [pair for pair, own in parts.items() if {LEAF, LESION} <= own]
        leaves = [it for it in self.all if meaning[it] == LEAF or (it in LABELME_COLOURS and str(it) == "1")]
        if leaves and not both:
            return f"{self.shown(leaves)} could be leaves or lesions"
        chosen = both or [pair for pair, own in parts.items() if LESION in own]
        by_value = {value: meaning[value] for value in self.values}
        shares, outline = [], np.zeros(3)
        for pair in chosen[:: len(chosen) // _LOOKED_AT + 1]:
            assert pair.mask
            labels = read_mask(pair.mask, meaning=by_value).labels
            shares.append((labels == LESION).mean())
            edged = np.pad(labels, 1)
            for one, other in ((edged[1:], edged[:-1]), (edged[:, 1:], edged[:, :-1])):
                outline += np.bincount((one + other)[(one == 0) != (other == 0)], minlength=3)
        if both and outline[LESION] > _MOST_OF_OUTLINE * outline.sum():
            return "what is usually the lesion surrounds what is usually the leaf"
        if not both and shares and np.median(shares) > 0.5:
            return "what is usually the lesion fills most of each photo"
        return None

    def shown(self, marks: Iterable[Mark]) -> str:
        named = ((self.spelt(it), isinstance(it, Value) and self.names[it]) for it in marks)
        return some(dict.fromkeys(f"{value} ({name})" if name else value for value, name in named))

    def state(self, meaning: dict[Mark, int], source: str) -> None:
        found = {part: self.shown(it for it in self.all if meaning[it] == to) for part, to in PARTS.items()}
        said = "; ".join(f"{part} is {marks}" for part, marks in found.items() if marks) or "nothing is drawn"
        log.info(
            "%s in %s, read by %s: %s.", counted(len(self.marks), "mask"), self.first.dataset, source, said
        )

    def stop(self, cause: str, known: dict[Mark, int] | None = None) -> NoReturn:
        marks = [it for it in self.all if not (isinstance(it, Value) and it.colour == BLACK)]
        if known and (self.file or self.first.drawing):
            marks = [mark for mark in marks if mark not in known]
        form = ",".join(dict.fromkeys(f"{self.spelt(mark)}=PART" for mark in marks[:10] or self.all))
        raise UsageError(
            f"The masks in {self.first.dataset} hold {self.shown(self.all)}, and {cause}. "
            f'Say what they mean with {option(OPTION)} "{form}", where each PART is background, leaf or '
            "lesion, or give this set a label file such as class_names.txt."
        )
