"""Public datasets to download, and the generated sample."""
