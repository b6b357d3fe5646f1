# Bilinear-VGG13 (Xiao and Fang). For PlantVillage's ten tomato classes add --data.preset tomato.
model:
  backbone: bilinear-vgg13
  frozen: 0.3
  learning_rate: 0.0002
  head_first: false  # the layers before the head are new too
data:
  image_size: 64
  balance: true
  augment: [turn, contrast]
trainer:
  max_epochs: 4
