"""The segmenter's LightningModule and its file."""
