"""CropGuard: from a folder of leaf photos to a disease classifier that runs on a phone."""

__version__ = "0.1.0"
