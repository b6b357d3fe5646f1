"""The classifier's LightningModule and its callbacks."""
