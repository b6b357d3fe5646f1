"""Failures whose message is written for the user: the cause, then the remedy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any


class CropGuardError(Exception):
    """An input or a step failed. The command exits with status 1."""


class UsageError(CropGuardError):
    """The request itself is wrong. The command exits with status 2."""


def check_format(found: object, newest: int, what: object) -> None:
    """Refuse a stored file that a later release wrote."""
    if str(found) not in {str(version) for version in range(1, newest + 1)}:
        raise CropGuardError(
            f"{what} has format version {found}, and this CropGuard reads up to {newest}. Upgrade CropGuard."
        )


@contextmanager
def options_spelt(prefix: str, settings: Any) -> Iterator[None]:
    """Errors in the block name the dataclass's options as this command spells them: `--PREFIXname`."""
    try:
        yield
    except CropGuardError as error:
        option = rf"--(?:model\.)?({'|'.join(field.name for field in fields(settings))})\b(?!\.\w)"
        raise type(error)(re.sub(option, rf"--{prefix}\1", str(error))) from error
