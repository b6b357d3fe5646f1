# For `run` on the generated sample: tiny networks from scratch, so nothing is downloaded.
model:
  backbone: resnet10t
  pretrained: false
  learning_rate: 0.002
data:
  image_size: 64
  batch_size: 16
  augment: [turn, brightness]
trainer:
  max_epochs: 12
augment:
  minutes: 0.25
  count: 8
  size: 64
  pretrained: false
