# ResNet-50 with CBAM (Xiong et al. 2023). For PlantVillage's four maize classes add --data.preset maize.
model:
  backbone: resnet-cbam
  frozen: 0.4
  frozen_statistics: true
  learning_rate: 0.0005
  schedule: cosine
data:
  image_size: 160
  train_scale: 0.8
  batch_size: 16
trainer:
  max_epochs: 4
