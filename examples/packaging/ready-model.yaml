# The ready model: MobileNetV3, taught by field.yaml on the same split. docs/ready-model.md has the commands.
model:
  backbone: mobilenetv3_large_100.ra_in1k
  teacher: runs/teacher
  frozen: 0.2
  frozen_statistics: true
  learning_rate: 0.0005
data:
  root: runs/teacher
  train_scale: 0.715
trainer:
  max_epochs: 20
  check_val_every_n_epoch: 2
