"""Which photos are unreadable, which are copies of one photo, and which are other shots of one leaf."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from cropguard.data.similar.bursts import find_bursts
from cropguard.data.similar.close_look import confirmed
from cropguard.data.similar.copies import whole_matches
from cropguard.data.similar.linking import Groups
from cropguard.data.similar.signature import Signatures, read_signatures
from cropguard.data.similar.turning import turned_matches


@dataclass(frozen=True)
class Survey:
    """Photos are named by their index in the list that was surveyed.

    The pairs are just enough to connect each group: a thousand copies of one photo make 999 pairs.
    """

    unreadable: dict[int, str]
    copies: list[tuple[int, int]]  # one photo, whatever the labels say
    bursts: list[tuple[int, int]]  # other shots of one leaf, within a label


def survey(paths: Sequence[Path], labels: Sequence[str], *, bursts: bool = True) -> Survey:
    """Read every photo once, and pair those that must stay on one side of a split."""
    return compare(*read_signatures(paths), paths, labels, bursts=bursts)


def unlike(paths: Sequence[Path], others: Sequence[Path]) -> list[int]:
    """The indices of the readable photos that are copies of none of `others`."""
    found = survey([*paths, *others], [""] * (len(paths) + len(others)), bursts=False)
    families = Groups(len(paths) + len(others), found.copies)
    taken = {families.find(len(paths) + index) for index in range(len(others))}
    return [n for n in range(len(paths)) if n not in found.unreadable and families.find(n) not in taken]


def compare(
    signatures: Signatures,
    unreadable: dict[int, str],
    paths: Sequence[Path],
    labels: Sequence[str],
    *,
    bursts: bool = True,
) -> Survey:
    """The same from what `read_signatures(paths)` gave."""
    readable = [index for index in range(len(paths)) if index not in unreadable]
    families = Groups(len(readable))
    thumbnails = signatures["thumbnail"]
    matches = chain(whole_matches(thumbnails), turned_matches(signatures["rings"])) if readable else ()
    copies = list(confirmed(matches, thumbnails, [paths[index] for index in readable], families))

    # One photo stands for each family, so that copies cannot chain one burst to the next.
    classes = defaultdict(list)
    for row, index in enumerate(readable):
        if bursts and families.find(row) == row:
            classes[labels[index]].append(row)
    shots = [
        (rows[first], rows[second])
        for rows in classes.values()
        for first, second in find_bursts(signatures[rows], [paths[readable[row]] for row in rows])
    ]

    def by_index(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return sorted((readable[min(pair)], readable[max(pair)]) for pair in pairs)

    return Survey(unreadable, by_index(copies), by_index(shots))
