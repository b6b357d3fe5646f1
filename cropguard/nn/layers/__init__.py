"""The layers that backbones and GANs are made of."""
