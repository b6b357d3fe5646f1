"""Which class a GAN translates to which."""

from collections.abc import Collection, Sequence

from cropguard.data.labels.class_names import (
    crop_of,
    crops_named_by_health,
    is_condition,
    is_healthy,
    match_classes,
)
from cropguard.errors import UsageError
from cropguard.wording import option, some

Route = tuple[str, str]  # from this class, to that one


def choose_routes(
    classes: Sequence[str],
    sources: Sequence[str] | None = None,
    targets: Sequence[str] | None = None,
    *,
    of_lesions: bool = False,
) -> list[Route]:
    """Within each crop, healthy to diseased; without a healthy class, every other class to the target.

    Where no name says which class is healthy, any might be, unless its name is plainly a disease's.
    """
    sources, targets = known_classes(sources, classes), known_classes(targets, classes)
    # A healthy leaf's lesion cut-out is blank, and so is its translation.
    unnamed_sources = [name for name in classes if not (of_lesions and is_healthy(name))]
    crops = crops_of(classes)
    routes = []
    with_healthy = {crops[name] for name in classes if is_healthy(name) or name in sources}
    diseased = [
        it for it in classes if not is_healthy(it) and (crops[it] in with_healthy or is_condition(it))
    ]
    for target in targets or [name for name in diseased if is_condition(name) or name not in sources]:
        others = [
            name for name in sources or unnamed_sources if crops[name] == crops[target] and name != target
        ]
        chosen = others if sources else [name for name in others if is_healthy(name)] or others
        if targets and not chosen:
            raise UsageError(
                f"{target} has no source class of the same crop. Change {option('sources')} or "
                f"{option('targets')}."
            )
        routes += [(source, target) for source in chosen]
    if not routes:
        raise UsageError(
            f"There is nothing to translate among {some(classes)}: a leaf stays within its crop, and no "
            f"crop has a class that is plainly a disease, and a source for it. Name the healthy class with "
            f"{option('sources')}, or the diseases with {option('targets')}."
        )
    return routes


def hosting_routes(
    classes: Sequence[str], sources: Sequence[str] | None = None, targets: Sequence[str] | None = None
) -> list[Route]:
    """From the class that takes lesions to the class that gives them.

    Where a crop has no healthy class, each takes its own: another's would give a leaf two diseases.
    """
    if healthy := [name for name in known_classes(targets, classes) if is_healthy(name)]:
        raise UsageError(f"{some(healthy)} has no lesions to move. Leave it out of {option('targets')}.")
    if sources:
        return choose_routes(classes, sources, targets)
    crops, routes = crops_of(classes), []
    for target in known_classes(targets, classes) or [name for name in classes if not is_healthy(name)]:
        hosts = [name for name in classes if crops[name] == crops[target] and is_healthy(name)]
        routes += [(host, target) for host in hosts or [target]]
    return routes


def crops_of(classes: Sequence[str]) -> dict[str, str | None]:
    """Where the names mention one crop only, as in `healthy` and `Tomato mosaic`, all are of that crop."""
    crops = {name: crop_of(name) for name in classes} | crops_named_by_health(classes)
    named = set(crops.values()) - {None}
    return dict.fromkeys(classes, named.pop()) if len(named) == 1 else crops


def known_classes(names: Sequence[str] | None, classes: Collection[str]) -> list[str]:
    matches = match_classes(names or [], classes)
    if unknown := [name for name in names or [] if name not in matches]:
        raise UsageError(f"There is no class called {some(unknown)}. Choose from {some(classes, 50)}.")
    return sorted(set(matches.values()))
