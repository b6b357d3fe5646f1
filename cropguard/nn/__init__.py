"""Plain networks and layers: no Lightning, no files."""
