"""Exports, and diagnosing photos with a finished model."""
