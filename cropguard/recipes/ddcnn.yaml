# DDCNN (Man et al. 2023), from scratch, for field photos of cucumber.
model:
  backbone: ddcnn
  pretrained: false
  learning_rate: 0.002
  dropout: 0.1
data:
  image_size: 128
  batch_size: 16
  augment: [crop, turn, brightness]
trainer:
  max_epochs: 30
