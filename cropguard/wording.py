"""Lists, counts and the names of settings, in messages."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import fields
from typing import Any

_spellings: list[Callable[[str], str]] = []


def option(name: str) -> str:
    """A setting such as `data.root`, as whoever called the library spells it."""
    for spell in reversed(_spellings):
        name = spell(name)
    return name if name.startswith("-") else f"`{name}`"


@contextmanager
def spelling(spell: Callable[[str], str]) -> Iterator[None]:
    """In the block, messages give settings the names that `spell` returns. Inner blocks come first."""
    _spellings.append(spell)
    try:
        yield
    finally:
        _spellings.pop()


def settings_under(section: str, settings: Any) -> AbstractContextManager[None]:
    """For a stage whose dataclass of settings is one section of a larger config."""
    names = {field.name for field in fields(settings)}
    return spelling(lambda name: f"{section}.{name}" if name in names else name)


def some(things: Iterable[object], shown: int = 10) -> str:
    """The first few, for a message."""
    names = [str(thing) for thing in things]
    more = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {more} more" if more > 0 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
