# CPDM (Deng et al. 2024), from scratch. Sized for a laptop; on a GPU add --data.image_size 256.
model:
  backbone: cpdm
  pretrained: false
  learning_rate: 0.001
  dropout: 0.0
data:
  image_size: 64
  batch_size: 16
  augment: [turn]
trainer:
  max_epochs: 10
