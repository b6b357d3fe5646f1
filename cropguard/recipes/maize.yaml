# ResNet-50 with CBAM (Xiong et al. 2023). For PlantVillage's four maize classes add --data.preset maize.
model:
  backbone: resnet-cbam
  learning_rate: 0.0005
  schedule: cosine
data:
  image_size: 160
trainer:
  max_epochs: 6
