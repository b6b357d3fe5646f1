# DDCNN (Man et al. 2023), from scratch, for field photos of cucumber.
model:
  backbone: ddcnn
  pretrained: false
  learning_rate: 0.001
  dropout: 0.1
data:
  image_size: 96
  batch_size: 16
  augment: [crop, turn, brightness]
trainer:
  max_epochs: 20
