"""Failures whose message is written for the user: the cause, then the remedy."""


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
