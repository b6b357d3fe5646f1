"""Comparing recipes over seeds and folds."""
