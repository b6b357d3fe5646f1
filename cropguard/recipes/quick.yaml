# A first answer in seconds: only the head is fitted, on the pretrained backbone's features.
model:
  backbone: mobilenetv3_large_100.ra_in1k
trainer:
  max_epochs: 0
