"""How many images each class gets."""

from collections.abc import Mapping, Sequence

from cropguard.data.labels.routes import Route, crops_of
from cropguard.errors import UsageError
from cropguard.wording import option

MOST_BY_DEFAULT = 200


def wanted_counts(
    routes: Sequence[Route], photos: Mapping[str, int], count: int | None, balance: bool
) -> dict[str, int]:
    """Balancing also fills a source class that is small, by translating backwards."""
    if not balance:
        return {target: count or min(photos[target], MOST_BY_DEFAULT) for _, target in routes}
    crops = crops_of(list(photos))
    missing = {
        label: max(size for name, size in photos.items() if crops[name] == crops[label]) - photos[label]
        for label in sorted(set().union(*routes))
    }
    if not any(missing.values()):
        raise UsageError(
            f"The classes are balanced already. Give {option('count')} instead of {option('balance')}."
        )
    return {label: number for label, number in missing.items() if number}
