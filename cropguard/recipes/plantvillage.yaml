# For large sets of lab photos, such as all of PlantVillage: the default recipe, with smaller crops and fewer passes.
model:
  frozen: 0.15
  frozen_statistics: true
  learning_rate: 0.0005
data:
  image_size: 176
  train_scale: 0.727
trainer:
  max_epochs: 5
