"""Photos, labels, the manifest and its split, and the DataModules."""
