# A first answer in seconds: only the head is fitted, on the pretrained backbone's features.
trainer:
  max_epochs: 0
