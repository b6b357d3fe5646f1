"""The GANs' LightningModules."""
