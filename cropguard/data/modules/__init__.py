"""The DataModules, loaders and transforms: the only part of `data` that imports Lightning."""
