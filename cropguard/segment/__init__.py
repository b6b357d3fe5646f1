"""Leaf and lesion masks, and severity."""
