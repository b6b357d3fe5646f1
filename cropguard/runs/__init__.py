"""A run's folder, its checkpoints, and finding a model."""
