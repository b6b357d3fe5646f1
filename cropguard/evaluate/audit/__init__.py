"""What is wrong with a set of labelled photos."""
