"""Listing, reading and caching photos and masks."""

from cropguard.lazy import lazy_names

__getattr__ = lazy_names(__name__, {"read_photo": ".reading"})
