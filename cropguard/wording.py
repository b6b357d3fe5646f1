"""Lists and counts in messages."""

from collections.abc import Iterable


def some(things: Iterable[object], shown: int = 10) -> str:
    """The first few, for a message."""
    names = [str(thing) for thing in things]
    more = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {more} more" if more > 0 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
