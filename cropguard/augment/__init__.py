"""Synthetic training images from a GAN."""
