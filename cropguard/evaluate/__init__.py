"""Scores with intervals, audits and comparisons."""
