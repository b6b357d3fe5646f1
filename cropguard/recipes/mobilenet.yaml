# MobileNetV3 with RAdam (Niu et al.). For their 17 classes add --data.preset plantvillage-17.
model:
  backbone: mobilenetv3_large_100.ra_in1k
  frozen: 0.2
  frozen_statistics: true
  optimizer: radam
  learning_rate: 0.001
  weight_decay: 0.0
  warmup: 0.0  # RAdam needs none
data:
  image_size: 176
  train_scale: 0.727
trainer:
  max_epochs: 4
