"""Copies of one photo, and other shots of one leaf."""

from cropguard.lazy import lazy_names

__getattr__ = lazy_names(__name__, {"survey": ".search"})
