"""LightningModules, and how they are trained."""
