"""Grouping, stratifying and joining datasets."""
